import numpy as np
import polars as pl
import pytest

from samewise.compare import Comparison
from samewise.compiled import Workers
from samewise.kinds import kind_named
from samewise.tokenise import encode


@pytest.fixture
def encoded():
    def records_of(*rows, source=None):
        values = pl.DataFrame([(row,) if isinstance(row, str | None) else row for row in rows], orient="row")
        values = values.cast(pl.String)
        return encode(values, np.array(source or [0] * len(rows)), Workers(1)), values

    return records_of


@pytest.fixture
def compared(encoded):
    def evidence_of(*rows):
        """Of the first two rows."""
        records, values = encoded(*rows)
        comparison = Comparison(records, values, [kind_named("text")] * values.width, Workers(1))
        return comparison(records.of_row[:1], records.of_row[1:2])

    return evidence_of
