import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from samewise import SamewiseError
from samewise.read import as_text, name_inputs, read_sources


def read(*tables, **options):
    return read_sources(name_inputs(tables), **options)


def test_ids_are_kept_as_text_and_are_not_evidence(tmp_path):
    ids = ["007", "7", "1e5", "NA", "12345678901234567890"]
    (tmp_path / "people.csv").write_text("name,ID\n" + "".join(f"x,{id}\n" for id in ids))
    (source,) = read(tmp_path / "people.csv")
    assert (source.name, source.ids.to_list(), source.values.columns) == ("people", ids, ["name"])


def test_without_an_id_column_rows_are_numbered_from_one():
    assert read(pl.DataFrame({"name": ["x", None]}))[0].ids.to_list() == ["1", "2"]
    assert read(pl.DataFrame({"id": ["x", "x"]}), id="#")[0].ids.to_list() == ["1", "2"]


def test_each_input_may_have_its_own_id_column():
    a, b = pl.DataFrame({"no": [5]}), pl.DataFrame({"key": ["k"]})
    assert [source.ids[0] for source in read(a, b, id=["no", "key"])] == ["5", "k"]
    with pytest.raises(SamewiseError, match="3 values for 2 inputs"):
        read(a, b, id=["no", "key", "x"])


def test_an_unknown_id_column_gets_a_suggestion():
    with pytest.raises(SamewiseError, match=r'table "a" has no column "numbr"\. Did you mean "number"'):
        read(pl.DataFrame({"number": [1]}), id="numbr")


@pytest.mark.parametrize(
    ("ids", "message"), [(["7", "8", " 7"], "repeats these ids: 7"), (["7", None, " "], "empty in these records: 2, 3")]
)
def test_a_repeated_or_empty_id_is_refused_with_the_way_out(ids, message):
    with pytest.raises(SamewiseError, match=f"{message}.*--id"):
        read(pl.DataFrame({"id": ids, "name": ["x", "y", "z"]}))


def test_a_row_with_no_id_and_no_value_is_passed_over_but_an_id_alone_is_a_record():
    (source,) = read(pl.DataFrame({"id": ["1", None, "3"], "name": ["x", " ", None]}))
    assert (source.ids.to_list(), source.sheet.notes) == (["1", "3"], ("1 empty row passed over",))


@pytest.mark.parametrize(
    ("tables", "names"),
    [
        (["in/a.b.csv", "c.CSV.gz"], ["a.b", "c"]),
        (["2023/people.csv", "2024/people.csv"], ["2023_people", "2024_people"]),
        (["people.csv", "People.parquet"], ["people", "People_2"]),
        ([pl.DataFrame(), "x.csv", pl.DataFrame()], ["a", "x", "c"]),
        ([{"crm": pl.DataFrame(), "shop": "x.csv"}], ["crm", "shop"]),
        ([["x.csv", "y.csv"]], ["x", "y"]),
    ],
)
def test_sources_get_distinct_names(tables, names):
    assert list(name_inputs(tables)) == names


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1234.0, 1.5, float("nan"), None, 1e16, -0.0], ["1234", "1.5", None, None, "10000000000000000", "0"]),
        (pl.Series([0.1], dtype=pl.Float32), ["0.1"]),
        ([date(2024, 1, 31)], ["2024-01-31"]),
        ([datetime(2024, 1, 31), None], ["2024-01-31", None]),
        ([datetime(2024, 1, 31, 9, 30)], ["2024-01-31 09:30:00"]),
        ([Decimal("1.50")], ["1.50"]),
        ([timedelta(days=1)], ["P1D"]),
        ([True], ["true"]),
        ([b"\xff"], ["ff"]),
        ([[1.0, 2.5], [], None, [3.0]], ["1, 2.5", "", None, "3"]),
        ([{"no": 4.0, "street": "Mill Lane"}], ["4 Mill Lane"]),
        ([None], [None]),
    ],
)
def test_typed_values_are_spelled_as_a_csv_file_would(values, texts):
    assert as_text(pl.Series(values)).to_list() == texts


@pytest.mark.parametrize("form", ["polars", "lazy", "pandas", "arrow", "batches", "parquet"])
def test_every_form_of_a_table_gives_the_text_of_its_csv(tmp_path, form):
    table = pl.DataFrame({"id": [1, 2], "zip": [1234, None], "born": [date(1990, 5, 1), None], "name": [None, "Zoë"]})
    table.write_csv(tmp_path / "t.csv")
    table.write_parquet(tmp_path / "t[1].parquet")
    forms = {
        "polars": table,
        "lazy": table.lazy(),
        "pandas": table.to_pandas(),
        "arrow": table.to_arrow(),
        "batches": table.to_arrow().to_reader(),
        "parquet": tmp_path / "t[1].parquet",
    }
    expected, source = read(tmp_path / "t.csv", forms[form])
    assert source.values.equals(expected.values)
    assert source.ids.equals(expected.ids)


def test_an_untidy_pandas_table_is_read_and_not_changed():
    table = pd.DataFrame(
        {
            "mixed": ["x", 2.0, pd.NaT],
            "kind": pd.Categorical(["a", None, "a"]),
            0: pd.array([1, pd.NA, 3], dtype="Int64"),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
        },
        index=pd.Index(["r1", "r2", "r3"], name="id"),
    )
    before = table.copy()
    (source,) = read(table)
    assert source.ids.to_list() == ["r1", "r2", "r3"]
    assert source.values.to_dict(as_series=False) == {
        "mixed": ["x", "2", None],
        "kind": ["a", None, "a"],
        "0": ["1", None, "3"],
        "month": ["2024-01", "2024-02", "2024-03"],
    }
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("table", [pd.DataFrame([[1, 2]], columns=["x", "x"]), pa.table([[1], [2]], names=["x", "x"])])
def test_repeated_column_names_in_memory_are_both_kept(table):
    assert read(table)[0].values.to_dicts() == [{"x": "1", "x_2": "2"}]


@pytest.mark.parametrize(("table", "message"), [(42, "of type int"), (pl.DataFrame(), "no columns")])
def test_what_is_not_a_table_is_refused(table, message):
    with pytest.raises(SamewiseError, match=message):
        read(table)


def test_pandas_is_read_where_pyarrow_is_not_installed():
    script = """if True:
        import sys
        class NoArrow:
            def find_spec(name, *_):
                if name == "pyarrow":
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, NoArrow)
        import pandas
        from samewise.read import read_sources
        (source,) = read_sources({"a": pandas.DataFrame({"name": ["x", None], "zip": [1234, None]})})
        assert source.values.rows() == [("x", "1234"), (None, None)], source.values
    """
    subprocess.run([sys.executable, "-c", script], check=True)
