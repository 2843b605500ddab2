"""Spell typed values as a CSV file would, so that a table gives the same clusters however it was saved."""

from collections.abc import Iterable
from datetime import datetime, time

import polars as pl

LARGEST_WHOLE = 1e30


def as_text(column: pl.Series) -> pl.Series:
    """Whole numbers lose their `.0`, NaN is missing, dates are ISO, and lists and structs are joined."""
    dtype = column.dtype
    if dtype == pl.String:
        return column
    if dtype.is_float():
        column = column.fill_nan(None)
        whole = (column == column.floor()) & (column.abs() < LARGEST_WHOLE)
        return column.cast(pl.Int128, strict=False).cast(pl.String).zip_with(whole, column.cast(pl.String))
    if dtype == pl.Datetime:
        only_dates = (column.dt.time() == time()).all()
        return column.dt.to_string("%Y-%m-%d" if only_dates else "%Y-%m-%d %H:%M:%S%.f")
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype == pl.Struct:
        parts = pl.DataFrame([as_text(part) for part in column.struct.unnest()])
        return parts.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series().alias(column.name)
    if dtype == pl.Array:
        return as_text(column.arr.to_list())
    if dtype == pl.List:
        items = pl.DataFrame({"item": column}).with_row_index().explode("item", empty_as_null=True, keep_nulls=True)
        items = items.with_columns(as_text(items["item"]))
        return (
            items.group_by("index", maintain_order=True).agg(pl.col("item").str.join(", "))["item"].alias(column.name)
        )
    return column.cast(pl.String)


def objects_as_text(values: Iterable[object]) -> pl.Series:
    """The same spelling for Python objects of mixed types."""
    return pl.Series([_spell(value) for value in values], dtype=pl.String)


def _spell(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | datetime | bool):
        text: str | None = as_text(pl.Series([value])).item()
        return text
    return str(value)
