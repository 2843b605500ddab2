"""Files as people have them give the clusters of the clean file, or a refusal that names the cause."""

import gzip
import json
import unicodedata
from datetime import date

import pandas as pd
import polars as pl
import pytest

import samewise
from samewise import SamewiseError
from tests.inputs.running import CUSTOMERS, contents, customers, groups_of
from tests.inputs.saving import FILES, IN_MEMORY, archive, rows_of, workbook, written


@pytest.mark.parametrize("form", FILES)
def test_every_form_of_a_file_gives_the_same_clusters(run, clean, tmp_path, form):
    assert run(FILES[form](customers(), tmp_path)).groups == clean


@pytest.mark.parametrize("form", IN_MEMORY)
def test_every_table_in_memory_gives_the_same_clusters(clean, form):
    assert groups_of(samewise.dedupe(IN_MEMORY[form](customers(), None)).clusters) == clean


def test_an_untidy_pandas_table_gives_the_same_clusters_and_is_not_changed(clean):
    table = customers().to_pandas().sample(frac=1, random_state=0).set_axis([7] * 200)
    table = table.astype({"city": "category", "email": "string", "phone": object})
    table["birth_date"] = [pd.Timestamp(day) if str(day)[4:5] == "-" else day for day in table["birth_date"]]
    before = table.copy(deep=True)
    assert groups_of(samewise.dedupe(table).clusters) == clean
    pd.testing.assert_frame_equal(table, before)


def test_quoted_line_breaks_give_the_same_clusters(run, clean, tmp_path):
    table = customers().with_columns(pl.col("street").str.replace(" ", "\r\n"))
    assert run(written(tmp_path / "t.csv", table.write_csv())).groups == clean


@pytest.mark.parametrize(("encoding", "form"), [("utf-16", "NFD"), ("cp1252", "NFC")])
@pytest.mark.parametrize("name", ["t.csv", "t.json"])
def test_another_encoding_is_refused_until_named_and_is_never_garbled(run, clean, tmp_path, encoding, form, name):
    table = customers().with_columns(pl.col("first_name").str.replace("e", unicodedata.normalize(form, "é")))
    path = written(tmp_path / name, (table.write_csv() if name == "t.csv" else table.write_json()).encode(encoding))
    with pytest.raises(SamewiseError, match=f"{name}.*--encoding"):
        run(path)
    found = run(path, encoding=encoding, format="csv")
    assert found.groups == clean
    assert found.table("resolved/t.csv")["first_name"].equals(table["first_name"])


def test_a_title_empty_rows_spaces_and_a_trailing_separator_give_the_same_clusters(run, clean, tmp_path):
    lines = [" " + line.replace(",", " , ") + " ," for line in CUSTOMERS.read_text().splitlines()]
    path = written(tmp_path / "t.csv", "\n".join(["Customers", "", *lines[:50], "", "," * 9, *lines[50:], ""]))
    assert run(path).groups == clean


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_group_names_above_the_header_are_a_title_and_a_row_of_totals_is_pointed_out(run, clean, tmp_path, name):
    rows = [["Person", *[None] * 3, "Contact", *[None] * 4], *rows_of(customers()), ["Total", *[None] * 8]]
    written(tmp_path / "t.csv", pl.DataFrame(rows, orient="row").write_csv(include_header=False))
    workbook(tmp_path / "t.xlsx", data=rows)
    found = run(tmp_path / name)
    assert found.groups == clean | {frozenset(["Total"])}
    assert 'the last row starts with "Total"' in found.summary


def test_a_chosen_sheet_with_a_title_and_date_cells_gives_the_same_clusters(run, clean, tmp_path):
    header, *rows = (list(row) for row in rows_of(customers()))
    for row in rows:
        row[3] = date.fromisoformat(row[3]) if str(row[3])[4:5] == "-" else row[3]
    sheet = [[None, *row] for row in [["Customers"], [], header, *rows[:50], [], *rows[50:]]]
    path = workbook(tmp_path / "t.xlsx", notes=[["Exported in May"]], people=sheet)
    with pytest.raises(SamewiseError, match=r"several sheets: notes, people.*--sheet"):
        run(path)
    found = run(path, sheet="people")
    assert found.groups == clean
    assert "row 3 was read as the header" in found.summary


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_nested_values_give_the_clusters_of_the_flat_table(run, clean, tmp_path, name):
    name_parts, address = pl.struct("first_name", "last_name"), pl.struct("street", "city", "postcode")
    table = customers().select("id", name_parts.alias("name"), "birth_date", address.alias("home"), "phone", "email")
    (table.write_ndjson if name == "t.jsonl" else table.write_parquet)(tmp_path / name)
    found = run(tmp_path / name)
    assert found.groups == clean
    assert "home.street" in found.summary


@pytest.mark.parametrize("form", ["gzip", "Excel", "Parquet", "SQLite", "DuckDB"])
@pytest.mark.parametrize(("rows", "columns"), [(0, 9), (1, 9), (30, 1)])
def test_no_rows_one_row_or_one_column_is_a_result(run, tmp_path, form, rows, columns):
    assert (
        run(FILES[form](customers().select(pl.exclude("id"), "id")[:rows, :columns], tmp_path)).clusters.height == rows
    )


@pytest.mark.parametrize("form", ["gzip", "bzip2", "xz", "zstd", "zip", "Excel", "Parquet", "JSON", "JSON Lines"])
@pytest.mark.parametrize("fault", ["empty", "cut off", "binary", "missing"])
def test_a_damaged_file_is_refused_by_name(run, tmp_path, form, fault):
    path = FILES[form](customers(), tmp_path)
    whole = path.read_bytes()
    path.write_bytes({"cut off": whole[: len(whole) // 2], "binary": bytes(range(256))}.get(fault, b""))
    if fault == "missing":
        path.unlink()
    with pytest.raises(SamewiseError, match=path.name):
        run(path)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.zip", "parts"])
def test_a_row_with_too_many_cells_is_refused_with_its_file_and_line(run, tmp_path, name):
    text = "id,name\n1,Ann\n2,Lee,Bob\n3,Cy\n"
    written(tmp_path / "t.csv", text)
    written(tmp_path / "t.csv.gz", gzip.compress(text.encode()))
    archive(tmp_path / "t.zip", {"t.csv": text})
    written(tmp_path / "parts/t.csv", text)
    with pytest.raises(SamewiseError, match=r"t\.csv.*, line 3: this row has 3 cells"):
        run(tmp_path / name)


@pytest.mark.parametrize("form", ["csv", "xlsx", "json"])
def test_odd_headers_work_and_nothing_of_the_users_is_overwritten(run, clean, tmp_path, form):
    headers = ["id", "name", "name", "", 'the "street"', "a.b", "select", "source", "entity_id"]
    rows = customers().rows()
    if form == "xlsx":
        path = workbook(tmp_path / "t.xlsx", data=[headers, *rows])
    elif form == "json":
        members = [
            [f"{json.dumps(key)}:{json.dumps(cell)}" for key, cell in zip(headers, row, strict=True)] for row in rows
        ]
        path = written(tmp_path / "t.json", "\n".join("{" + ",".join(record) + "}" for record in members))
    else:
        header = ",".join('"' + name.replace('"', '""') + '"' for name in headers)
        path = written(tmp_path / "t.csv", header + "\n" + customers().write_csv(include_header=False))
    found = run(path, format="csv")
    assert found.groups == clean
    resolved = found.table("resolved/t.csv")
    assert (resolved.columns[-3:], resolved[:, :-1].rows()) == (["source", "entity_id", "entity_id_2"], rows)


def test_two_inputs_with_one_stem_are_two_sources(run, tmp_path):
    paths = [written(tmp_path / f"{year}/people.csv", customers().head(40).write_csv()) for year in (2023, 2024)]
    found = run(*paths, job="link")
    assert found.clusters["source"].to_list() == ["2023_people"] * 40 + ["2024_people"] * 40
    assert sorted(contents(found.folder / "resolved")) == ["2023_people.csv", "2024_people.csv"]


@pytest.mark.parametrize("given", ["data/t.csv", "data", "data/*.csv"])
def test_an_inputs_folder_is_never_taken_for_the_run(run, tmp_path, given):
    folder = written(tmp_path / "data/t.csv", CUSTOMERS.read_bytes()).parent
    with pytest.raises(SamewiseError, match="not a samewise run"):
        run(tmp_path / given, out=folder)
    assert contents(folder) == {"t.csv": CUSTOMERS.read_bytes()}


def test_a_run_inside_a_folder_of_parts_is_not_read_as_a_part(run, clean, tmp_path):
    folder = FILES["folder"](customers(), tmp_path)
    run(folder, out=folder / "run")
    assert run(folder, out=folder / "run").groups == clean


def test_parts_that_a_run_wrote_are_not_replaced_by_the_next(run):
    folder = run(CUSTOMERS).folder
    with pytest.raises(SamewiseError, match="is part of the run"):
        run(folder / "resolved")
