import json
import random

import pytest

from samewise import SamewiseError
from samewise.read import json_file, read_sheet

PLAIN = '{"id": 1, "a": "x"}\n' * (json_file.SAMPLE_RECORDS + 1)


@pytest.fixture
def read(tmp_path):
    def read(text, name="t.json", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_sheet(tmp_path / name, name, **options)

    return read


def as_list(lines):
    return "[" + ",".join(lines.splitlines()) + "]"


@pytest.mark.parametrize("shape", [str, as_list])
@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ('{"id": 12345678901234567890123}', {"id": "12345678901234567890123"}),
        ('{"id": ' + "9" * 5000 + "}", {"id": "9" * 5000}),
        ('{"id": 1234.0, "a": 1e-7}', {"id": "1234", "a": "0.0000001"}),
        ('{"id": true, "a": NaN}', {"id": "true"}),
        ('{"late": "y"}', {"late": "y"}),
        ('{"late" : "y"}', {"late": "y"}),
        ('{"a": {"b": {"c": 2}}}', {"a.b.c": "2"}),
        ('{"a": ["y", null, {"b": 2, "c": 3}]}', {"a": "y, 2 3"}),
        ('{"a": [1, 2]}', {"a": "1, 2"}),
        ('{"a": "y", "a": "z"}', {"a": "y", "a_2": "z"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_record_unlike_those_before_it_loses_nothing(read, shape, record, expected):
    last = read(shape(PLAIN + record)).table.row(-1, named=True)
    assert {name: cell for name, cell in last.items() if cell is not None} == expected


@pytest.mark.parametrize("text", ['{"page": 1, "found": {"rows": [{"a": 1}]}}', '\ufeff[\r\n{"a": 1}\r\n]', '{"a": 1}'])
def test_records_may_be_wrapped_marked_or_alone(read, text):
    assert read(text).table.to_dicts() == [{"a": "1"}]


def test_one_line_of_json_lines_is_a_record_and_not_a_wrapper(read):
    assert read('{"a": 1, "b": [{"c": 2}]}', "t.jsonl").table.to_dicts() == [{"a": "1", "b": "2"}]


def test_one_of_several_lists_is_chosen_as_a_sheet_is(read):
    text = '{"people": [{"a": 1}], "orders": [{"b": 2}]}'
    with pytest.raises(SamewiseError, match=r"people, orders\. Choose one with --sheet"):
        read(text)
    assert read(text, sheet="orders").table.columns == ["b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + '{"id": 2', "line 502: this is not valid JSON"),
        (PLAIN + "null", "record 502: this is not an object"),
        ('[{"a": 1},\n{"a": 2},\n]', "line [23]: this is not valid JSON"),
        ("[[1, 2], [3, 4]]", "record 1: this is not an object"),
        ('{"name": {"0": "Ann", "1": "Bob"}}', 'orient="records"'),
        ('{"a": "\\ud800"}', "half a character"),
        ("[]", "is empty"),
    ],
    ids=lambda value: value[-25:],
)
def test_what_is_not_a_list_of_records_is_refused_with_its_place(read, text, message):
    with pytest.raises(SamewiseError, match=f"t.json.*{message}"):
        read(text)


@pytest.mark.parametrize("shape", [str, as_list])
def test_a_regular_file_is_never_read_record_by_record(read, monkeypatch, shape):
    monkeypatch.delattr(json_file, "read_by_record")
    lines = '{"at": "09:30", "home": {"no": 4}, "tags": [{"a": "x"}]}\n{"at":null,"home":null,"tags":[]}\n'
    assert read(shape(lines)).table.rows() == [("09:30", "4", "x"), (None, None, "")]


@pytest.mark.parametrize("seed", range(60))
def test_both_ways_of_reading_give_the_same_cells(read, monkeypatch, seed):
    chance = random.Random(seed)

    def word():
        return chance.choice([None, "x", "", 'a": n', "\\", "Zoë", 7, 2**70, 1.5, 1e22, True])

    makers = [word, lambda: {"p": word(), "q": word()}, lambda: [word() for _ in range(chance.randint(0, 2))]]
    columns = {key: chance.choice(makers) for key in "abc"}
    records = [{key: make() for key, make in columns.items() if chance.random() < 0.8} | {"id": n} for n in range(5)]
    text = chance.choice([str, as_list])("\n".join(map(json.dumps, records)))
    monkeypatch.setattr(json_file, "SAMPLE_RECORDS", 3)
    quick = read(text).table
    monkeypatch.setattr(json_file, "SAMPLE_RECORDS", 0)
    assert quick.to_dicts() == read(text).table.to_dicts()
