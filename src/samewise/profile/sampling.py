"""Sample rows by their content, so that the order of the rows changes nothing."""

import numpy as np
import polars as pl

from samewise.profile.cleaning import clean

ROWS = 10_000
"""Enough to see ten copies of a value that one record in a thousand holds."""
_FEW = 50


def sample_rows(table: pl.DataFrame, size: int = ROWS) -> pl.DataFrame:
    """About `size` distinct rows, in the order of their hashes. Any head of the result is a fair sample too."""
    if table.is_empty():
        return table
    hashes = table.hash_rows().to_numpy()
    rows = np.flatnonzero(hashes <= min(2**64 * size // len(hashes), 2**64 - 1))
    _, first = np.unique(hashes[rows], return_index=True)
    if len(rows) < len(hashes) and len(first) < size // 2:  # most rows are copies
        rows, first = np.arange(len(hashes)), np.unique(hashes, return_index=True)[1][:size]
    return table[rows[first]]


class Sample:
    """The cleaned cells of some rows of a table."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        rows = sample_rows(table)
        self.rows = pl.DataFrame([clean(column) for column in rows])

    def present(self, column: str) -> pl.Series:
        """Values of one column, none missing. A column that is nearly empty is sampled on its own."""
        values = self.rows.get_column(column).drop_nulls()
        if len(values) >= _FEW or len(self.table) <= ROWS:
            return values
        whole = clean(self.table.get_column(column)).drop_nulls()
        return sample_rows(whole.to_frame()).to_series()
