"""Time each reader against the bare read of the library that it uses.

Usage: python benchmarks/readers.py CSV... [--only NAME...] [--cpu] [--repeats N] [--postgresql URL]

Each CSV file is saved in every format, with its columns as text. samewise's time includes the checks on the layout,
the ids and the limits. The URL names a database in which the table `samewise_benchmark` may be made and dropped.
"""

import argparse
import gc
import gzip
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path

import duckdb
import fastexcel
import polars as pl
import xlsxwriter
from adbc_driver_postgresql import dbapi

from samewise.read import read_sources

Case = tuple[object, Callable[[], object]]
"""What samewise is given, and the bare read of the same data."""
Maker = Callable[[pl.DataFrame, Path], AbstractContextManager[Case]]

TABLE = "samewise_benchmark"
QUERY = f"SELECT * FROM {TABLE}"
read_csv = partial(pl.read_csv, infer_schema=False)


def file(name: str, write: Callable[[pl.DataFrame, Path], object], read: Callable[[Path], object]) -> Maker:
    @contextmanager
    def make(table: pl.DataFrame, folder: Path) -> Iterator[Case]:
        write(table, folder / name)
        yield folder / name, lambda: read(folder / name)

    return make


def write_gzip(table: pl.DataFrame, path: Path) -> None:
    path.write_bytes(gzip.compress(table.write_csv().encode(), 6))


def write_parts(table: pl.DataFrame, path: Path) -> None:
    path.mkdir()
    for number, part in enumerate(table.iter_slices(table.height // 8 + 1)):
        part.write_csv(path / f"{number}.csv")


def write_excel(table: pl.DataFrame, path: Path) -> None:
    """With a table of shared strings, as Excel writes it."""
    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, column in enumerate(table):
            sheet.write_column(0, number, [column.name, *column])


def write_sqlite(table: pl.DataFrame, path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE {TABLE} ({', '.join(map(repr, table.columns))})")
        connection.executemany(f"INSERT INTO {TABLE} VALUES ({', '.join('?' * table.width)})", table.iter_rows())


def read_sqlite(path: Path) -> pl.DataFrame:
    with closing(sqlite3.connect(path)) as connection:
        return pl.read_database(QUERY, connection)


def write_duckdb(table: pl.DataFrame, path: Path) -> None:
    with duckdb.connect(path) as connection:
        connection.from_arrow(table.to_arrow()).create(TABLE)


def read_duckdb(path: Path) -> pl.DataFrame:
    with duckdb.connect(path, read_only=True) as connection:
        return connection.sql(QUERY).pl()


@contextmanager
def postgresql(url: str, table: pl.DataFrame, folder: Path) -> Iterator[Case]:
    def read() -> pl.DataFrame:
        with dbapi.connect(url) as connection, connection.cursor() as cursor:
            return cursor.execute(QUERY).fetch_polars()

    with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest(TABLE, table)
        try:
            yield f"{url}{'&' if '?' in url else '?'}table={TABLE}", read
        finally:
            cursor.execute(f"DROP TABLE {TABLE}")


READERS: dict[str, Maker] = {
    "csv": file("t.csv", pl.DataFrame.write_csv, read_csv),
    "gzip": file("t.csv.gz", write_gzip, read_csv),
    "folder": file("parts", write_parts, lambda path: read_csv(sorted(path.iterdir()))),
    "parquet": file("t.parquet", pl.DataFrame.write_parquet, pl.read_parquet),
    "json": file("t.json", pl.DataFrame.write_json, pl.read_json),
    "jsonl": file("t.jsonl", pl.DataFrame.write_ndjson, pl.read_ndjson),
    "excel": file("t.xlsx", write_excel, lambda path: fastexcel.read_excel(path).load_sheet(0).to_polars()),
    "sqlite": file("t.sqlite", write_sqlite, read_sqlite),
    "duckdb": file("t.duckdb", write_duckdb, read_duckdb),
}


def best_times(jobs: list[Callable[[], object]], clock: Callable[[], float], repeats: int) -> list[float]:
    """The jobs take turns, so that a busy moment does not fall on one of them alone."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for number, job in enumerate(jobs):
            gc.collect()
            start = clock()
            job()
            best[number] = min(best[number], clock() - start)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*READERS, "postgresql"])
    parser.add_argument("--cpu", action="store_true", help="processor time instead of the time on the clock")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--postgresql", metavar="URL")
    options = parser.parse_args()
    readers = READERS | ({"postgresql": partial(postgresql, options.postgresql)} if options.postgresql else {})
    clock = time.process_time if options.cpu else time.perf_counter

    print("| reader | rows | library (ms) | samewise (ms) | ratio |\n| --- | --- | --- | --- | --- |")
    for table in map(read_csv, options.files):
        for name, make in readers.items():
            if options.only and name not in options.only:
                continue
            with tempfile.TemporaryDirectory() as folder, make(table, Path(folder)) as (origin, read_bare):
                bare, own = best_times([read_bare, partial(read_sources, {"t": origin})], clock, options.repeats)
            print(
                f"| {name} | {table.height:,} | {1000 * bare:,.0f} | {1000 * own:,.0f} | {own / bare:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()
