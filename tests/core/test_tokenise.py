import random

import numpy as np
import pytest


def tokens_of(records, row, field=0):
    cell = records.cells[row, field]
    tokens = records.tokens[cell["first"] : cell["first"] + cell["count"]]
    return [records.text[token["at"] :][: token["length"]].tobytes().decode("latin-1") for token in tokens]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Anna-Maria O'Neil", ["anna", "maria", "oneil"]),
        ("Panasonic KX-TG9333T, black", ["panasonic", "kxtg9333t", "black"]),
        ("212-555-0100", ["2125550100"]),
        ("Philips N.V.", ["philips", "nv"]),
        ("8-port switch", ["8", "port", "switch"]),
        ("00120 0", ["120", "0"]),
        ("x" * 70, ["x" * 64, "x" * 6]),
        ("1.5mm 15mm 1/12 11/2", ["1.5mm", "15mm", "1/12", "11/2"]),
        ("12/05/1990 212.555.0100", ["12051990", "2125550100"]),
        ("?!", []),
    ],
)
def test_text_is_cut_into_words_and_whole_codes(encoded, text, tokens):
    assert tokens_of(encoded(text)[0], 0) == tokens


def test_a_character_of_any_script_is_one_symbol_and_an_ideograph_one_token(encoded):
    records, _ = encoded("иван петров", "北京市abc")
    assert [len(token) for token in tokens_of(records, 0)] == [4, 6]
    assert [len(token) for token in tokens_of(records, 1)] == [1, 1, 1, 3]


def test_rows_with_the_same_tokens_are_one_record_within_a_source_only(encoded):
    records, _ = encoded("Acme, Ltd.", "ACME LTD", "Acme Ltd", source=[0, 0, 1])
    assert records.of_row.tolist() == [0, 0, 1]
    assert records.copies.tolist() == [2, 1]


def test_a_value_in_another_field_makes_another_record(encoded):
    assert len(encoded(("a", None), (None, "a"))[0]) == 2


def test_a_rare_token_has_more_bits_than_a_common_one(encoded):
    records, _ = encoded("smith zyx", *(f"smith {number}" for number in range(15)))
    smith, zyx = records.tokens["bits"][records.cells[0, 0]["first"] :][:2]
    assert zyx - smith == 4 * 8  # 16 records against one, in eighths of a bit


@pytest.mark.parametrize("seed", range(5))
def test_any_text_keeps_its_tokens_whatever_stands_round_it(encoded, seed):
    rand = random.Random(seed)
    alphabet = "ab0 1-./',\"\n\té北😀ж"
    rows = [tuple("".join(rand.choices(alphabet, k=rand.randrange(12))) for _ in range(2)) for _ in range(300)]
    together, _ = encoded(*rows)
    for row in rand.sample(range(300), 20):
        alone, _ = encoded(rows[row])
        assert [tokens_of(together, row, f) for f in range(2)] == [tokens_of(alone, 0, f) for f in range(2)]
        assert np.array_equal(together.cells["hash"][row], alone.cells["hash"][0])
