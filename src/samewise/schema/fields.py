"""Group the columns of several sources into fields."""

from collections.abc import Mapping

import polars as pl

from samewise.settings import Field


def pair_fields(tables: Mapping[str, pl.DataFrame]) -> tuple[Field, ...]:
    """Put every column of every source into exactly one field."""
    fields: dict[str, dict[str, tuple[str, ...]]] = {}
    for source, table in tables.items():
        for column in table.columns:
            fields.setdefault(column, {})[source] = (column,)
    return tuple(Field(name, columns) for name, columns in fields.items())
