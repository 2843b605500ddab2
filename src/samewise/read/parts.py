"""Put the parts of one table below each other."""

from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from samewise.errors import SamewiseError, listing
from samewise.read.sheet import Sheet, sheet_of
from samewise.read.text import as_text


def with_partitions(part: Sheet, path: Path) -> Sheet:
    """Add the columns that a partitioned table keeps in the names of its folders, such as `country=UK`."""
    folders = list(takewhile(lambda folder: "=" in folder.name, path.parents))
    for folder in reversed(folders):
        name, _, value = map(unquote, folder.name.partition("="))
        if name not in part.headers:
            cell = None if value == "__HIVE_DEFAULT_PARTITION__" else value
            column = pl.repeat(cell, part.table.height, dtype=pl.String, eager=True)
            part = sheet_of([*part.headers, name], [*part.table, column], part.style, part.notes)
    return part


def join_parts(parts: Mapping[str, Sheet], *, same_columns: bool) -> Sheet:
    """Columns go together by name. One whose type differs between the parts becomes text."""
    (first_label, first), *others = parts.items()
    if not others:
        return first
    headers: dict[str, str] = {}
    types: dict[str, set[pl.DataType]] = {}
    for label, part in parts.items():
        if same_columns and (odd := set(part.table.columns) ^ set(first.table.columns)):
            raise SamewiseError(
                f"{label} and {first_label} are not parts of one table: only one of them has the columns "
                f"{listing(sorted(odd))}. Choose the parts with a pattern in quotes, such as 'folder/part-*.csv', "
                "or name each file as an input of its own."
            )
        headers |= dict(zip(part.table.columns, part.headers, strict=True))
        for name, dtype in part.table.schema.items():
            types.setdefault(name, set()).add(dtype)

    tables = [
        pl.DataFrame([as_text(column) if len(types[column.name]) > 1 else column for column in part.table])
        for part in parts.values()
    ]
    style = first.style if all(part.style for part in parts.values()) else None
    notes = [f"{len(parts):,} files were read as one table"]
    notes += dict.fromkeys(note for part in parts.values() for note in part.notes)
    return Sheet(pl.concat(tables, how="diagonal"), tuple(headers.values()), style, tuple(notes))
