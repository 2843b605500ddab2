"""The ways in which people save a table. Each takes the table and a folder, and returns what to give samewise."""

import bz2
import gzip
import json
import lzma
import sqlite3
import sys
import zipfile
from contextlib import closing
from importlib import import_module

import duckdb
import openpyxl
import polars as pl

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, **sheets):
    """Written by another library than the one that samewise writes with. Every text is stored as text."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
    book.save(path)
    return path


def rows_of(table):
    return [table.columns, *table.rows()]


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def _parts(table, folder, ending, write):
    (folder / "parts").mkdir()
    for number, part in enumerate(table.iter_slices(table.height // 12 + 1)):
        write(part, folder / f"parts/part-{number}{ending}")
    return folder / "parts"


def _parquet(table, folder):
    table.write_parquet(folder / "t.parquet")
    return folder / "t.parquet"


def _sparse(table):
    return [{key: value for key, value in row.items() if value is not None} for row in table.to_dicts()]


def _sqlite(table, folder):
    with closing(sqlite3.connect(folder / "t.db")) as connection, connection:
        connection.execute(f"CREATE TABLE t ({', '.join(table.columns)})")
        connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.width)})", table.rows())
    return f"sqlite:///{folder}/t.db?table=t"


def _duckdb(table, folder):
    with duckdb.connect(folder / "t.duckdb") as connection:
        connection.from_arrow(table.to_arrow()).create("t")
    return folder / "t.duckdb"


FILES = {
    "semicolons and CRLF": lambda t, f: written(
        f / "t.csv", t.write_csv(separator=";", line_terminator="\r\n", include_bom=True)
    ),
    "tabs and CR": lambda t, f: written(f / "t.tsv", t.write_csv(separator="\t", line_terminator="\r")),
    "bars and quotes": lambda t, f: written(f / "t.txt", t.write_csv(separator="|", quote_style="always")),
    "gzip": lambda t, f: written(f / "t.csv.gz", gzip.compress(t.write_csv().encode())),
    "bzip2": lambda t, f: written(f / "t.csv.bz2", bz2.compress(t.write_csv().encode())),
    "xz": lambda t, f: written(f / "t.jsonl.xz", lzma.compress(t.write_ndjson().encode())),
    "zstd": lambda t, f: written(f / "t.csv.zst", zstd.compress(t.write_csv().encode())),
    "zip": lambda t, f: archive(f / "t.zip", {"in/t.csv": t.write_csv(), "__MACOSX/in/._t.csv": b"\0"}),
    "Excel": lambda t, f: workbook(f / "t.xlsx", data=rows_of(t)),
    "Parquet": _parquet,
    "JSON": lambda t, f: written(f / "t.json", t.write_json()),
    "wrapped JSON": lambda t, f: written(f / "t.json", json.dumps({"page": 1, "data": t.to_dicts()}, indent=2)),
    "JSON Lines": lambda t, f: written(f / "t.jsonl", t.write_ndjson()),
    "folder": lambda t, f: _parts(t, f, ".parquet", pl.DataFrame.write_parquet),
    "pattern": lambda t, f: _parts(t, f, ".csv", pl.DataFrame.write_csv) / "part-*.csv",
    "JSON without nulls": lambda t, f: written(f / "t.json", "\n".join(map(json.dumps, _sparse(t)))),
    "SQLite": _sqlite,
    "DuckDB": _duckdb,
}

IN_MEMORY = {
    "Polars": lambda t, f: t,
    "lazy Polars": lambda t, f: t.lazy(),
    "Arrow": lambda t, f: t.to_arrow(),
    "pandas": lambda t, f: t.to_pandas(),
    "DuckDB relation": lambda t, f: duckdb.from_arrow(t.to_arrow()),
}
