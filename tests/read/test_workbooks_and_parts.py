from datetime import date, datetime, time

import openpyxl
import polars as pl
import pytest

from samewise import SamewiseError
from samewise.read import name_inputs, read_sheet
from tests.inputs.saving import archive, workbook, written


def test_cells_of_any_type_in_one_column_are_spelled_as_in_a_csv_file(tmp_path):
    cells = {
        "007": "007",
        8: "8",
        2.5: "2.5",
        123456789012345: "123456789012345",
        "NA": "NA",
        date(1990, 5, 1): "1990-05-01",
        datetime(1990, 5, 1, 9, 30): "1990-05-01 09:30:00",
        time(9, 30): "09:30:00",
        True: "true",
    }
    sheet = read_sheet(workbook(tmp_path / "t.xlsx", data=[[2024], *([cell] for cell in cells)]), "")
    assert sheet.table.to_dict(as_series=False) == {"2024": list(cells.values())}
    assert sheet.typed().equals(sheet.table)


def test_empty_and_hidden_sheets_need_no_choice_and_any_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Empty=[], Lists=[["code"]], People=[["name"], ["Ann"]])
    book = openpyxl.load_workbook(path)
    book["Lists"].sheet_state = "hidden"
    book.save(path)
    assert read_sheet(path, "").notes == ('the sheet "People" was read',)
    assert read_sheet(path, "", sheet="lists").headers == read_sheet(path, "", sheet="2").headers == ("code",)
    with pytest.raises(SamewiseError, match='Did you mean "People"'):
        read_sheet(path, "", sheet="Peple")
    with pytest.raises(SamewiseError, match="is empty"):
        read_sheet(path, "", sheet="Empty")


def test_parts_go_together_by_column_name_in_counting_order(tmp_path):
    written(tmp_path / "part-10.csv", "b,a\ny,007\n")
    pl.DataFrame({"a": [1.0], "b": ["x"]}).write_parquet(tmp_path / "part-2.parquet")
    for name in ("part-3.csv", "_SUCCESS", ".part-2.crc", "~$part.xlsx", "README.md", "old/part-1.csv"):
        written(tmp_path / name, "")
    sheet = read_sheet(tmp_path, "")
    assert sheet.table.to_dicts() == [{"a": "1", "b": "x"}, {"a": "007", "b": "y"}]
    assert sheet.notes == ("2 files were read as one table", "passed over: README.md, old")


def test_a_part_with_other_columns_or_no_header_is_refused_but_json_parts_may_lack_keys(tmp_path):
    with pytest.raises(SamewiseError, match=r"2\.csv and .*1\.csv are not parts of one table"):
        read_sheet(archive(tmp_path / "t.zip", {"1.csv": "a,b\n1,x\n", "2.csv": "2,y\n3,z\n"}), "")
    path = archive(tmp_path / "t.zip", {"1.jsonl": '{"a": 1}', "2.jsonl": '{"b": 2}'})
    assert read_sheet(path, "").table.rows() == [("1", None), (None, "2")]


def test_the_folders_of_a_partitioned_table_give_back_their_column(tmp_path):
    for value in ("New%20York", "__HIVE_DEFAULT_PARTITION__"):
        written(tmp_path / f"city={value}/0.csv", "name\nAnn\n")
    assert read_sheet(tmp_path, "").table.rows() == [("Ann", "New York"), ("Ann", None)]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("crm.v2", "crm.v2"),
        ("crm.v2/people_*.csv", "people"),
        ("crm.v2/**/*.csv", "crm.v2"),
        ("crm.v2/t[1].jsonl.zst", "t[1]"),
        ("t.duckdb", "t"),
        ("t.db?table=people", "people"),
    ],
)
def test_a_source_is_named_after_its_folder_pattern_or_table(tmp_path, given, name):
    written(tmp_path / "crm.v2/t[1].jsonl.zst", "")
    assert list(name_inputs([tmp_path / given])) == [name]


def test_an_empty_name_is_not_the_current_folder():
    with pytest.raises(SamewiseError, match="name of an input is empty"):
        read_sheet("", "")


def test_a_pattern_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(SamewiseError, match="matches no file"):
        read_sheet(tmp_path / "*.csv", "")
