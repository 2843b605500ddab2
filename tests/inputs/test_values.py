"""Ids and values that mislead matchers, each inside a small table of ordinary records."""

import random
import unicodedata
import uuid
from datetime import date

import pytest
from faker import Faker

from samewise import SamewiseError
from tests.inputs.people import copy, mistyped, people, save, with_duplicates
from tests.inputs.saving import workbook, written


@pytest.fixture
def rows():
    """120 people, of whom the last 30 are there twice. The first 90 are free for a case."""
    return with_duplicates(people(120), 30)


@pytest.fixture
def dedupe(run, tmp_path):
    return lambda rows, columns=None: run(save(rows, tmp_path / "t.csv", columns))


@pytest.fixture
def link(run, tmp_path):
    def link(a, b, columns=None):
        return run(save(a, tmp_path / "a.csv", columns), save(b, tmp_path / "b.csv", columns), job="link")

    return link


def mistakes(found):
    """The entities that are not exactly a record and its copy."""
    truth = {}
    for id in found.clusters["id"]:
        truth.setdefault(id.removesuffix("-again"), set()).add(id)
    return sorted(sorted(group) for group in found.groups - set(map(frozenset, truth.values())))


def namesakes(rows, **changes):
    """Records that share only a given name, so that any other agreement is the one under test."""
    return [row | {"first_name": "Maria"} | changes for row in rows]


IDS = ["007", "7", "1e5", "100000", "NA", "12345678901234567890", "12345678901234567891"]


def test_ids_are_kept_exactly_and_told_apart_by_source(run, tmp_path):
    a, b = ([row | {"id": id} for row, id in zip(people(7, seed), IDS, strict=True)] for seed in (1, 2))
    sheet = workbook(tmp_path / "b.xlsx", data=[list(b[0]), *(list(row.values()) for row in b)])
    found = run(save(a, tmp_path / "a.csv"), sheet).clusters
    assert found["source", "id"].rows() == [(source, id) for source in "ab" for id in IDS]
    assert found["entity_id"].n_unique() == 14


def test_long_ids_that_json_holds_as_numbers_are_kept_exactly(run, tmp_path):
    path = written(tmp_path / "t.jsonl", "".join(f'{{"id": {id}, "name": "x"}}\n' for id in IDS[-2:]))
    assert run(path).clusters["id"].to_list() == IDS[-2:]


@pytest.mark.parametrize(("id", "shown"), [("p3", "repeats these ids: p3"), (None, "empty in these records: 6")])
def test_a_repeated_or_empty_id_is_refused_with_the_way_out(dedupe, rows, id, shown):
    rows[5]["id"] = id
    with pytest.raises(SamewiseError, match=f"{shown}.*--id"):
        dedupe(rows)


def test_columns_that_are_unique_by_construction_are_no_evidence(dedupe, rows):
    chance = random.Random(0)
    stamped = [
        row
        | {
            "row": str(number),
            "exported_at": f"2024-03-01 09:{number // 60:02}:{number % 60:02}",
            "key": str(uuid.UUID(int=chance.getrandbits(128))),
        }
        for number, row in enumerate(rows)
    ]
    assert dedupe(rows).table("pairs.csv").equals(dedupe(stamped).table("pairs.csv"))


@pytest.mark.parametrize("blank", ["", "  ", "NULL", "null", "N/A", "-", "Unknown"])
def test_two_missing_values_never_agree(dedupe, rows, blank):
    def without_details(cell):
        return namesakes(rows[:4], **dict.fromkeys(["birth_date", "street", "phone", "email"], cell)) + rows[4:]

    expected = dedupe(without_details(None)).table("pairs.csv")
    found = dedupe(without_details(blank))
    assert found.table("pairs.csv").equals(expected)
    assert mistakes(found) == []


@pytest.mark.parametrize(("column", "value"), [("last_name", "Null"), ("country", "NA")])
def test_the_surname_null_and_the_country_code_na_are_values(link, column, value):
    """Three namesakes differ only in this column, and one has nothing in it. Were the value missing, two would tie."""
    a = [row | {"country": ["DE", "FR", "ZA", "BR", "JP"][n % 5]} for n, row in enumerate(people(80))]
    a[0][column] = value
    a[1] = a[0] | {"id": "p1", column: None}
    a[2] = a[0] | {"id": "p2", column: a[2][column]}
    found = link(a, [copy(row) for row in a[:70] if row["id"] != "p1"], ["first_name", "last_name", "city", "country"])
    assert found.together("p0", "p0-again")
    assert found.together("p2", "p2-again")


def test_frequent_fillers_are_next_to_no_evidence_and_are_reported(dedupe, rows):
    for row in rows[:30]:
        row |= {"birth_date": "1900-01-01", "email": "noemail@example.com", "phone": "000-000-0000"}
    for row in rows[30:60]:
        row["phone"] = "020 7946 0555"  # a head office
    found = dedupe(rows)
    assert mistakes(found) == []
    fillers = [line for line in found.summary.splitlines() if line.startswith("Fillers")]
    assert all(value in str(fillers) for value in ["1900-01-01", "noemail@example.com", "000-000-0000", "7946 0555"])


def test_empty_records_are_singletons_and_empty_or_constant_columns_are_ignored_aloud(dedupe, rows):
    empty = [dict.fromkeys(rows[0]) | {"id": f"empty{number}"} for number in range(3)]
    found = dedupe([row | {"fax": None, "country": "US" if row["city"] else None} for row in rows + empty])
    assert mistakes(found) == []
    assert "fax (it has no value)" in found.summary
    assert "country (it has only one value)" in found.summary


@pytest.mark.parametrize(
    ("column", "respell"),
    [
        ("postcode", lambda code: code.lstrip("0")),
        ("postcode", lambda code: f"{int(code)}.0"),
        ("phone", lambda phone: f"{int(phone.replace(' ', ''))}.0"),
        ("phone", lambda phone: f"+44 {phone[1:]}"),
        ("birth_date", lambda day: date.fromisoformat(day).strftime("%d/%m/%Y")),
        ("birth_date", lambda day: date.fromisoformat(day).strftime("%m/%d/%Y")),
        ("birth_date", lambda day: date.fromisoformat(day).strftime("%d %B %Y")),
    ],
    ids=["lost zero", "postcode.0", "phone.0", "+44", "day first", "month first", "month in words"],
)
def test_a_value_spelled_another_way_in_the_other_file_still_agrees(link, column, respell):
    """Four people share each name, so only this column can say which is which."""
    names = people(20, seed=1)
    a = [row | {key: names[n % 20][key] for key in ("first_name", "last_name")} for n, row in enumerate(people(80))]
    b = [copy(row, **{column: respell(row[column])}) for row in a[:70]]
    assert mistakes(link(a, b, ["first_name", "last_name", column])) == []


@pytest.mark.parametrize(
    "blur", [lambda day: f"{day[:4]}-{day[8:]}-{day[5:7]}", lambda day: day[:4]], ids=["swapped", "year alone"]
)
def test_a_date_that_partly_agrees_counts_for_more_than_another_date(link, blur):
    a = people(100)
    b = [copy(row) for row in a[:80]]
    for number in range(4):
        a[number]["birth_date"] = f"195{number}-03-11"
        b[number]["birth_date"] = blur(a[number]["birth_date"])
        a.append(a[number] | {"id": f"namesake{number}", "birth_date": f"198{number}-07-24"})
    assert mistakes(link(a, b, ["first_name", "last_name", "birth_date", "city"])) == []


def products():
    chance = random.Random(0)
    brands = ["Norvik", "Zenta", "Okuma", "Brightel", "Kestrel"]
    lines = ["Aero tablet", "Pulse phone", "Vista laptop", "Nimbus player", "Orbit reader"]
    return [
        {
            "id": f"{brand}{line}{size}",
            "name": f"{brand} {line} {size} GB",
            "price": chance.randint(90_000, 400_000) / 100,
        }
        for brand in brands
        for line in lines
        for size in (16, 32, 64)
    ]


def test_a_size_agrees_however_it_is_spaced_and_another_size_counts_against(link):
    a = [row for row in products() if "64" not in row["name"]]
    b = [copy(row, name=row["name"].replace(" GB", "GB")) for row in products() if "32" not in row["name"]]
    assert mistakes(link(*([row | {"price": None} for row in side] for side in (a, b)), ["name"])) == []


def test_a_price_agrees_however_it_is_punctuated(link):
    """Three products share each name, so only the price can say which is which."""
    rows = [row | {"name": row["name"][:-6]} for row in products()]
    a = [row | {"price": f"${row['price']:,.2f}"} for row in rows]
    b = [copy(row, price=f"{row['price']:,.2f}".translate(str.maketrans(",.", ".,"))) for row in rows[:66]]
    assert mistakes(link(a, b)) == []


def test_case_accents_sharp_s_and_full_width_letters_make_no_difference(dedupe, rows):
    spellings = [
        (("Jürgen", "Weiß"), ("JURGEN", "WEISS")),
        (("Zoé", "Lefèvre"), (unicodedata.normalize("NFD", "Zoé"), "lefevre")),
        (("Kenji", "Sato"), ("Ｋｅｎｊｉ", "ＳＡＴＯ")),
    ]
    for number, (one, other) in enumerate(spellings):
        rows[number] |= {"first_name": one[0], "last_name": one[1]}
        rows.append(copy(rows[number], first_name=other[0], last_name=other[1]))
    found = dedupe(rows, ["first_name", "last_name", "city"])
    assert [found.together(f"p{number}", f"p{number}-again") for number in range(3)] == [True] * 3


@pytest.mark.parametrize("locale", ["zh_CN", "ar_SA", "ru_RU", "hi_IN"])
def test_names_and_addresses_are_compared_in_their_own_script(dedupe, locale):
    fake = Faker(locale)
    fake.seed_instance(0)
    rows = [
        {"id": f"p{n}", "name": fake.unique.name(), "father": fake.name(), "address": fake.address().replace("\n", " ")}
        for n in range(80)
    ]
    assert mistakes(dedupe(rows + [copy(row, address=mistyped(row["address"])) for row in rows[:25]])) == []


def test_a_full_name_and_a_full_address_match_their_parts(link):
    a = people(100)
    b = [
        {
            "id": f"{row['id']}-again",
            "customer": f"{row['first_name']} {row['last_name']}",
            "address": f"{row['street']}, {row['city']} {row['postcode']}",
        }
        for row in a[:60] + people(130)[100:]
    ]
    assert mistakes(link(a, b)) == []


def test_swapped_names_and_a_value_in_the_wrong_column_are_matched(dedupe, rows):
    rows += [copy(row, first_name=row["last_name"], last_name=row["first_name"]) for row in rows[:3]]
    rows += [copy(row, street=None, city=row["street"]) for row in rows[3:6]]
    rows += [copy(row, first_name=None, last_name=f"{row['first_name']} {row['last_name']}") for row in rows[6:9]]
    assert mistakes(dedupe(rows, ["first_name", "last_name", "birth_date", "street", "city"])) == []


def _own(other, *columns):
    return {column: other[column] for column in ("email", *columns)}


RELATIVES = {
    "twins": lambda row, other: row | _own(other, "first_name"),
    "spouses": lambda row, other: row | _own(other, "first_name", "birth_date"),
    "father and son": lambda row, other: row | _own(other) | {"birth_date": f"{int(row['birth_date'][:4]) - 29}-06-17"},
    "senior and junior": lambda row, other: row | _own(other) | {"birth_date": None},
    "neighbours": lambda row, other: (
        other | {key: row[key] for key in ("city", "postcode")} | {"street": f"1{row['street']}"}
    ),
}


@pytest.mark.parametrize("relation", RELATIVES)
def test_relatives_and_neighbours_are_kept_apart(dedupe, rows, relation):
    for number, other in enumerate(people(6, seed=1)):
        relative = RELATIVES[relation](rows[number], other) | {"id": f"relative{number}"}
        if relation == "senior and junior":
            rows[number]["last_name"] += " Sr"
            relative["last_name"] += " Jr"
        rows.append(relative)
    assert mistakes(dedupe(rows)) == []


def test_a_legal_form_may_be_spelled_out_but_another_numeral_is_another_company(dedupe):
    fake = Faker("en_GB")
    fake.seed_instance(0)
    trades = ["Foods", "Logistics", "Capital", "Engineering", "Media", "Holdings"]
    rows = [
        {"id": f"c{n}", "company": f"{fake.unique.last_name()} {trades[n % 6]} Ltd", "city": fake.city()}
        for n in range(80)
    ]
    rows += [copy(row, company=row["company"].upper().replace("LTD", "Limited")) for row in rows[:20]]
    acme = {"id": "acme", "company": "Acme Ltd", "city": "Leeds"}
    rows += [acme, copy(acme, company="ACME Limited")]
    rows += [{"id": n, "company": f"Harbour Growth Fund {n}", "city": "London"} for n in ("II", "III")]
    assert mistakes(dedupe(rows)) == []
