"""Give each input a name and ids."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase
from typing import TypeAlias

import polars as pl

from samewise.errors import SamewiseError
from samewise.naming import distinct
from samewise.read.ids import check_ids, id_column, row_numbers
from samewise.read.origins import Origin, path_of, read_sheet, stem_of
from samewise.read.sheet import Sheet
from samewise.read.text import as_text
from samewise.source import Source
from samewise.wording import counted

Tables: TypeAlias = Origin | Sequence[Origin] | Mapping[str, Origin]


@dataclass(frozen=True)
class Input(Source):
    """A source, with what it takes to write it back and to tell the user how it was read."""

    sheet: Sheet
    path: Path | None
    id_column: str | None


def name_inputs(tables: Sequence[Tables]) -> dict[str, Origin]:
    """The inputs in order, by source name: a mapping's key, a file's stem, or a letter for a table's position.

    Files with one stem take their folder's name as well. Names differ in more than case, as they name files too.
    """
    given: list[tuple[str | None, Origin]] = []
    for item in tables:
        if isinstance(item, Mapping):
            given += [(str(name), origin) for name, origin in item.items()]
        else:
            given += [(None, origin) for origin in (item if isinstance(item, list | tuple) else [item])]
    paths = [path_of(origin) for _, origin in given]
    folders = Counter(stem for stem, _ in {(stem_of(path).casefold(), path.parent) for path in paths if path})
    names = []
    for position, ((name, _), path) in enumerate(zip(given, paths, strict=True)):
        if not name and path:
            name = stem_of(path)
            if folders[name.casefold()] > 1:
                name = f"{path.absolute().parent.resolve().name}_{name}"
        names.append(name or ascii_lowercase[position % len(ascii_lowercase)])
    return {name: origin for name, (_, origin) in zip(distinct(names, key=str.casefold), given, strict=True)}


def read_sources(
    origins: Mapping[str, Origin], *, id: str | Sequence[str] | None = None, encoding: str | Sequence[str] | None = None
) -> list[Input]:
    """Read inputs by source name. `id` and `encoding` are each one value for all of them, or one for each."""
    ids, encodings = _for_each(id, len(origins), "--id"), _for_each(encoding, len(origins), "--encoding")
    return [
        _read(name, origin, *choices) for (name, origin), *choices in zip(origins.items(), ids, encodings, strict=True)
    ]


def _for_each(given: str | Sequence[str] | None, count: int, option: str) -> Sequence[str | None]:
    values = [given] if isinstance(given, str) else list(given or ())
    if len(values) <= 1:
        return [values[0] if values else None] * count
    if len(values) != count:
        raise SamewiseError(
            f"{option} has {len(values)} values for {counted(count, 'input')}. Give one for all, or one for each."
        )
    return values


def _read(name: str, origin: Origin, wanted_id: str | None, encoding: str | None) -> Input:
    path = path_of(origin)
    label = str(path or f'table "{name}"')
    sheet = read_sheet(origin, label, encoding=encoding)
    column = id_column(sheet.table, wanted_id, label)
    if column is None:
        ids = row_numbers(sheet.table.height)
    else:
        ids = as_text(sheet.table[column]).str.strip_chars()
        if ids.has_nulls() or ids.eq("").any():
            sheet, ids = _without_empty_rows(sheet, ids)
        check_ids(ids, column, label)
    others = [as_text(other) for other in sheet.table if other.name != column]
    values = pl.DataFrame(others or None, height=len(ids))
    return Input(name, sheet.table, ids.alias("id"), values, sheet, path, column)


def _without_empty_rows(sheet: Sheet, ids: pl.Series) -> tuple[Sheet, pl.Series]:
    """A row with neither an id nor a value is a spreadsheet's spacing, not a record."""
    filled = pl.DataFrame([as_text(column).str.strip_chars().fill_null("") != "" for column in sheet.table])
    keep = filled.select(pl.any_horizontal(pl.all())).to_series()
    note = f"{counted(len(keep) - int(keep.sum()), 'empty row')} passed over"
    return replace(sheet, table=sheet.table.filter(keep), notes=(*sheet.notes, note)), ids.filter(keep)
