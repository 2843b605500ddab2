"""A sample of a table, cut into words."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LONGEST = 120  # characters: the start of a long text says enough about its column


@dataclass(frozen=True)
class Cells:
    """The filled cells of a table, and their words, each as one long table."""

    height: int
    width: int
    typical: int
    """The rows before this one are a fair sample. The others were chosen because they may have a partner."""
    cells: pl.DataFrame
    """column, row, raw, text (the words, joined by spaces)"""
    words: pl.DataFrame
    """column, row, text, word (a hash of the text), place (0 at the start of the cell, 1 at its end)"""


def cut(table: pl.DataFrame, typical: int) -> Cells:
    """Cut the cells into runs of letters and of digits, without case, accents, leading zeros or a final `.0`."""
    index = np.arange(table.height * table.width)
    column, row = np.divmod(index, max(table.height, 1))
    folded = pl.col("raw").str.slice(0, _LONGEST).str.normalize("NFKD").str.to_lowercase()
    cells = (
        pl.DataFrame({"column": column, "row": row, "raw": pl.concat(table.get_columns(), rechunk=True)})
        .drop_nulls()
        .with_columns(text=folded.str.replace_all(r"[\u0300-\u036f]|\.0+$", "").str.extract_all(r"[\pL\pM]+|\pN+"))
        .filter(pl.col("text").list.len() > 0)
    )
    count = pl.col("text").list.len()
    words = (
        cells.select("column", "row", "text", count=count, place=pl.int_ranges(count))
        .explode("text", "place")
        .select(
            "column",
            "row",
            "text",
            word=pl.col("text").str.strip_chars_start("0").hash(),
            place=(pl.col("place") + 0.5) / pl.col("count"),
        )
    )
    cells = cells.with_columns(pl.col("text").list.join(" "))
    return Cells(table.height, table.width, min(typical, table.height), cells, words)
