"""A quick check that two tables are the same export, which spares the search."""

import numpy as np
import polars as pl

from samewise.schema.cells import Floats
from samewise.schema.headers import is_meaningless

_LENGTH_RATIO = 4  # abbreviations against full spellings stay below this
_DIGIT_GAP = 0.5


def same_layout(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """Whether the tables have the same meaningful headers, in any order, over values of much the same form."""
    if set(a.columns) != set(b.columns) or any(map(is_meaningless, a.columns)):
        return False
    (length_a, digits_a), (length_b, digits_b) = _form(a, a.columns), _form(b, a.columns)
    # An empty column gives NaN, which contradicts nothing.
    ratio = np.maximum(length_a + 1, length_b + 1) / np.minimum(length_a + 1, length_b + 1)
    return not np.any((ratio > _LENGTH_RATIO) | (np.abs(digits_a - digits_b) > _DIGIT_GAP))


def _form(table: pl.DataFrame, columns: list[str]) -> tuple[Floats, Floats]:
    """By column: the mean length, and the share of values that start with a digit or a sign."""
    values = pl.nth([*map(table.get_column_index, columns)])
    lengths, digits = table.select(values.str.len_bytes().mean()), table.select((values < ":").mean())
    return np.array(lengths.row(0), dtype=float), np.array(digits.row(0), dtype=float)
