"""Column operations that touch as few cells as they can."""

from collections.abc import Callable

import polars as pl

Rewrite = Callable[[pl.Series], pl.Series]


def rewrite(values: pl.Series, where: pl.Series, change: Rewrite) -> pl.Series:
    """Apply `change` to the cells that `where` marks. The caller's column is left as it was."""
    rows = where.arg_true()
    if rows.is_empty():
        return values
    if len(rows) == len(values):
        return change(values)
    return values.clone().scatter(rows, change(values.gather(rows)))


def per_distinct(values: pl.Series, change: Rewrite) -> pl.Series:
    """Apply a costly `change` once to each distinct value."""
    distinct = values.drop_nulls().unique()
    if distinct.is_empty():
        return values
    return values.replace_strict(distinct, change(distinct), default=None, return_dtype=pl.String)
