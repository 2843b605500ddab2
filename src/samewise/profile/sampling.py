"""Sample rows by their content, so that the order of the rows changes nothing."""

import numpy as np
import polars as pl

from samewise.kinds import Role
from samewise.profile.cleaning import clean, column_named, field_text, join

ROWS = 10_000
"""Enough to see ten copies of a value that one record in a thousand holds."""
_FEW = 20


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
    """A table, and the cleaned cells of some of its rows."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        rows = sample_rows(table)
        self.cells = {name: clean(column_named(rows, name)) for name in table.columns}
        self._present: dict[tuple[str, ...], pl.Series] = {}

    def text(self, *columns: str) -> pl.Series:
        """The joined cells of some columns, for each sampled row."""
        return join([self.cells[name] for name in columns])

    def present(self, *columns: str) -> pl.Series:
        """Sampled values, none missing. It is empty only if the whole table has none."""
        if columns not in self._present:
            values = self.text(*columns).drop_nulls()
            if values.is_empty() or (len(values) < _FEW and len(self.table) > ROWS):
                # The kind is not known yet, so the surname Null gets the benefit of the doubt.
                whole = field_text(self.table, columns, Role.FAMILY_NAME).drop_nulls()
                values = sample_rows(whole.to_frame()).to_series()
            self._present[columns] = values
        return self._present[columns]
