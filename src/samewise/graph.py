"""Pairs seen from their records."""

from dataclasses import dataclass

import numpy as np

from samewise.compiled import Array, kernel


@kernel
def _fill(a: Array, b: Array, pairs: Array, next_free: Array, neighbour: Array, pair_of: Array) -> None:
    for pair in pairs:
        for record, other in ((a[pair], b[pair]), (b[pair], a[pair])):
            neighbour[next_free[record]], pair_of[next_free[record]] = other, pair
            next_free[record] += 1


@dataclass(frozen=True)
class Graph:
    """For each record, from `starts`, its neighbours and the number of the pair that it forms with each."""

    starts: Array
    neighbour: Array
    pair: Array

    @classmethod
    def of(cls, records: int, a: Array, b: Array, keep: Array) -> "Graph":
        """The graph of the pairs where `keep` holds, without loops. Sorted pairs give sorted neighbours."""
        pairs = np.flatnonzero(keep & (a != b))
        degrees = np.bincount(a[pairs], minlength=records) + np.bincount(b[pairs], minlength=records)
        starts = np.concatenate([[0], np.cumsum(degrees)])
        neighbour, pair = np.empty((2, starts[-1]), np.int32)
        _fill(a, b, pairs, starts[:-1].copy(), neighbour, pair)
        return cls(starts, neighbour, pair)
