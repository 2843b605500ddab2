"""The clusters and the pairs, under the user's own ids."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from samewise.resolution import Resolution
from samewise.source import Source

POSSIBLE = 0.2
"""A pair that was kept apart is worth a look from this probability."""


def clusters_table(sources: Sequence[Source], resolution: Resolution) -> pl.DataFrame:
    """One row for each record, in the order of the inputs."""
    return _records(sources).with_columns(
        entity_id=pl.Series(resolution.entity).cast(pl.Int64), confidence=_rounded(pl.Series(resolution.confidence))
    )


def pairs_table(sources: Sequence[Source], resolution: Resolution) -> pl.DataFrame:
    """One row for each pair, with the record that comes first in the inputs as `a`."""
    records = _records(sources).rechunk()
    a, b = np.minimum(resolution.a, resolution.b), np.maximum(resolution.a, resolution.b)
    left, right = records[a], records[b]
    probability = _rounded(pl.Series(resolution.probability))
    choice = np.where(resolution.entity[a] == resolution.entity[b], 0, 2 - (probability >= POSSIBLE).to_numpy())
    return pl.DataFrame(
        {
            "a_source": left["source"],
            "a_id": left["id"],
            "b_source": right["source"],
            "b_id": right["id"],
            "match_probability": probability,
            "decision": pl.Series(["match", "possible", "non-match"]).gather(choice),
        }
    )


def _records(sources: Sequence[Source]) -> pl.DataFrame:
    return pl.concat(source.ids.to_frame("id").select(pl.lit(source.name).alias("source"), "id") for source in sources)


def _rounded(probability: pl.Series) -> pl.Series:
    return probability.cast(pl.Float64).round(4)
