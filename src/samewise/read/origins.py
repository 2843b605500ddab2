"""Choose the reader for a path or a table. A file format is one module and its lines in `READERS`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from samewise.errors import SamewiseError
from samewise.read.csv_file import read_csv, read_gzipped_csv
from samewise.read.frames import read_frame
from samewise.read.parquet_file import read_parquet
from samewise.read.sheet import ReadOptions, Sheet

Origin: TypeAlias = Any
"""A path, or a pandas, Polars or Arrow table. Naming those types would mean importing them."""

READERS: dict[str, Callable[[Path, ReadOptions], Sheet]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], read_csv),
    **dict.fromkeys([".csv.gz", ".tsv.gz", ".txt.gz"], read_gzipped_csv),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}


def path_of(origin: Origin) -> Path | None:
    return Path(origin).expanduser() if isinstance(origin, str | os.PathLike) else None


def stem_of(path: Path) -> str:
    return path.name[: len(path.name) - len(_ending(path))] or path.name


def read_sheet(origin: Origin, label: str, *, encoding: str | None = None) -> Sheet:
    """`label` names an in-memory table in messages."""
    path = path_of(origin)
    sheet = read_frame(origin, label) if path is None else _read_file(path, ReadOptions(encoding))
    if not sheet.headers:
        raise SamewiseError(f"There are no columns in {path or label}. Pass a table with at least one.")
    return sheet


def _ending(path: Path) -> str:
    return next((ending for ending in READERS if path.name.lower().endswith(ending)), path.suffix)


def _read_file(path: Path, options: ReadOptions) -> Sheet:
    try:
        if not path.exists():
            raise SamewiseError(f"{path} does not exist. Check the name, and that you are in the right folder.")
        if path.is_dir():
            raise SamewiseError(f"{path} is a folder. Name the files in it.")
        reader = READERS.get(_ending(path) or ".csv")  # a pipe has no ending
        if reader is None:
            raise SamewiseError(
                f"{path} is not of a type that samewise reads. Save it as CSV or Parquet, "
                f"with one of these endings: {', '.join(READERS)}."
            )
        return reader(path, options)
    except OSError as error:
        raise SamewiseError(f"Cannot read {path}: {error.strerror or error}.") from error
