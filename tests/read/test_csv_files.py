import csv
import gzip
import io
import random

import pytest

from samewise import SamewiseError
from samewise.read import csv_file, read_sheet

CLEAN = 'id,name,city\n007,"Lee, Zoë",\n2,"two\nlines",York\n3,"5"" disk",\n'
ROWS = [("007", "Lee, Zoë", None), ("2", "two\nlines", "York"), ("3", '5" disk', None)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="people.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(path, name, **options)

    return read


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_separators_line_ends_and_a_byte_order_mark_give_the_same_table(read, separator, line_end, mark):
    text = saved([("id", "name", "city"), *ROWS], delimiter=separator).replace("\r\n", line_end)
    table = read(mark + text).table
    assert (table.columns, table.rows()) == (["id", "name", "city"], ROWS)


@pytest.mark.parametrize(
    "title", ["Customers\n", "Customers\n\n", "Customers,,\n,,\n", '"Customers, March"\nExported today\n', "sep=,\n"]
)
def test_a_title_above_the_header_is_passed_over_and_noted(read, title):
    sheet = read(title + CLEAN)
    assert (sheet.table.columns, sheet.table.rows()) == (["id", "name", "city"], ROWS)
    assert f"line {title.count(chr(10)) + 1} was read as the header" in sheet.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "\n\na,b\n1,x\n\n  \n2,\n\n\n",
        "a,b,\n1,x,\n2,,\n",
        "a,b\n1,x,\n2,,\n",
        "a,b,\n1,x\n2,\n",
        ' a , b \n1, "x"\n2,\n',
        "a,b\n1,x\n2,",
    ],
)
def test_blank_lines_trailing_separators_and_spaces_change_nothing(read, text):
    table = read(text).table
    assert (table.columns, table.rows()) == (["a", "b"], [("1", "x"), ("2", None)])


def test_commas_inside_a_semicolon_file_are_not_separators(read):
    assert read("name;price\nLee,Ann;1,5\nRoy,Bob;2,5\n").table.rows() == [("Lee,Ann", "1,5"), ("Roy,Bob", "2,5")]


def test_the_header_of_a_single_column_is_not_taken_for_a_title(read):
    assert read("tags\nred; big\nblue; small\n").table.to_dict(as_series=False) == {"tags": ["red; big", "blue; small"]}
    with pytest.raises(SamewiseError, match="line 2: this row has 2 cells"):
        read("name\nLee, Ann\nRoy, Bob\n")


def test_a_header_with_blank_names_is_not_taken_for_a_title(read):
    assert read(",name\n0,Ann\n1,Bob\n").table.columns == ["column_1", "name"]


def test_repeated_and_blank_headers_get_distinct_names(read):
    sheet = read("a,a,,a_2,^.*$\n1,2,3,4,5\n")
    assert sheet.table.columns == ["a", "a_3", "column_3", "a_2", "column_5"]
    assert sheet.headers == ("a", "a", "", "a_2", "^.*$")


@pytest.mark.parametrize(
    ("text", "shape"), [("a,b\n", (0, 2)), ("a,b", (0, 2)), ("a\n", (0, 1)), ("a\nx\n\ny\n", (2, 1))]
)
def test_no_rows_or_one_column_is_a_table(read, text, shape):
    assert read(text).table.shape == shape


def test_a_quote_inside_an_unquoted_cell_is_text(read):
    assert read('a,b\n1,5" disk\n2,x\n3,3" disk\n').table["b"].to_list() == ['5" disk', "x", '3" disk']


def test_spaces_in_cells_are_kept_for_the_copy_in_the_run(read):
    assert read('a,b\n"Lee, ",  x\n').table.rows() == [("Lee, ", "  x")]


def test_a_long_cell_is_read_and_the_csv_module_keeps_its_limit(read):
    limit = csv.field_size_limit()
    assert len(read(f"a,b\n\n1,{'x' * 200_000}\n").table["b"][0]) == 200_000
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("good_rows", [0, 500])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1,x,y,z\n2,x,y\n", "this row has 4 cells, but the header has 3"),
        ("1,x\n2,x,y\n", "this row has 2 cells, but the header has 3"),
        ('1,"x,y"\n2,x,\n', "this row has 2 cells"),
        ("1,x", "this row has 2 cells"),
        ('1,x,"y', "a quoted cell in this row never closes"),
        ('1,x,"y\n2,x,y\n3,x,"y\n', "a quoted cell in this row never closes"),
    ],
)
def test_a_ragged_or_cut_off_row_is_refused_with_its_line(read, good_rows, fault, message):
    with pytest.raises(SamewiseError, match=f"people.csv, line {good_rows + 4}: {message}"):
        read('a,b,c\n0,"two\nlines",\n' + "0,x,y\n" * good_rows + fault)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    with pytest.raises(SamewiseError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding).table.rows() == ROWS


@pytest.mark.parametrize("line", [1, 5000])
def test_a_byte_that_is_not_utf8_is_refused_with_its_line(read, line):
    with pytest.raises(SamewiseError, match=f"line {line}: this is not UTF-8"):
        read(b"name,city\n" * (line - 1) + b"Zo\xeb,York\n")


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(SamewiseError, match='"klingon" is not a text encoding'):
        read(CLEAN, encoding="klingon")


def test_a_gzipped_file_is_read_whole_or_refused(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, "people.csv.gz").table.rows() == ROWS
    with pytest.raises(SamewiseError, match="cut off"):
        read(packed[:-10], "people.csv.gz")
    with pytest.raises(SamewiseError, match=r"not a \.gz file"):
        read(packed[:10] + b"\xff" * 50, "people.csv.gz")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "is empty"),
        ("\ufeff\n ,\n", "a.csv", "is empty"),
        (b"PK\3\4\0\0", "a.csv", "binary"),
        ("PAR1 and no more", "a.parquet", "not a Parquet file"),
        ("", "a.parquet", "not a Parquet file"),
        ("x", "a.docx", "Save it as CSV or Parquet"),
    ],
)
def test_a_file_that_holds_no_table_is_refused_by_name(read, content, name, cause):
    with pytest.raises(SamewiseError, match=f"{name} .*{cause}"):
        read(content, name)


def test_a_missing_file_or_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(SamewiseError, match="does not exist"):
        read_sheet(tmp_path / "none.csv", "")
    with pytest.raises(SamewiseError, match="holds no table"):
        read_sheet(tmp_path, "")


@pytest.mark.parametrize("text", [CLEAN, CLEAN + "\n\n", "Title\n" + CLEAN, CLEAN.replace("\n", "\r\n")])
def test_a_regular_file_is_never_read_row_by_row(read, monkeypatch, text):
    monkeypatch.delattr(csv_file, "_read_by_row")
    assert read(text).table.height == 3


@pytest.mark.parametrize("seed", range(150))
def test_any_table_that_the_csv_module_saves_comes_back_cell_for_cell(read, seed):
    chance = random.Random(seed)
    pieces = ["a", "Zoë", "北京", "007", ",", ";", "|", "\t", '"', "\n", "\r\n", "'", "x y"]
    headers = [f"c{number}" for number in range(chance.randint(2, 5))]
    rows = [
        [str(row), *("".join(chance.choices(pieces, k=chance.randint(0, 4))) for _ in headers[1:])]
        for row in range(chance.randint(0, 12))
    ]
    lines = [headers, *rows]
    if chance.random() < 0.5:
        lines.insert(chance.randint(0, len(lines)), [])
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    table = read(saved(lines, delimiter=chance.choice(",;\t|"), quoting=quoting)).table
    assert (table.columns, [list(row) for row in table.fill_null("").rows()]) == (headers, rows)
