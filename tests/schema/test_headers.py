import pytest

from samewise.schema.headers import header_similarity, is_meaningless


def similarity(a: str, b: str) -> float:
    return header_similarity([a], [b])[0, 0]


@pytest.mark.parametrize(
    ("a", "b"), [("firstName", "FIRST_NAME"), ("orderdate", "Order Date"), ("città", "citta"), ("zip", "PostalCode")]
)
def test_case_spacing_accents_and_synonyms_make_no_difference(a, b):
    assert similarity(a, b) == 1


@pytest.mark.parametrize(("a", "b"), [("qty", "quantity"), ("ssn", "social security number"), ("adress", "address")])
def test_shortened_and_misspelt_headers_are_alike(a, b):
    assert similarity(a, b) >= 0.8


def test_unrelated_headers_are_not_alike():
    assert similarity("price", "title") == 0


def test_a_word_that_every_header_holds_counts_less():
    a, b = ["cust_height", "cust_weight", "cust_age"], ["cust_note", "cust_rank", "cust_kind"]
    assert header_similarity(a, b)[0, 0] < similarity(a[0], b[0])


def test_headers_that_only_number_their_column_are_meaningless():
    assert all(map(is_meaningless, ["c1", "Column 12", "column_3", "Unnamed: 0", "B", "7", ""]))
    assert not any(map(is_meaningless, ["address1", "zip", "名"]))
