"""Cluster by average linkage, so that one false pair cannot chain two entities together."""

import numpy as np

from samewise.compiled import Array, kernel
from samewise.graph import Graph, likeliest_first

_UNSEEN = 0.15
"""What a pair that was never compared counts for, as a non-match, beside one that was."""
_MOST_UNSEEN = 8
"""In a large entity most pairs are never compared, so at most this many count for each compared pair."""
APART = -1e12
"""In place of a probability: these two records may never share a cluster."""


@kernel
def _merge(
    order: Array,
    a: Array,
    b: Array,
    probability: Array,
    starts: Array,
    neighbour: Array,
    pair_of: Array,
    threshold: float,
    counts: Array,
    twice: Array,
    across: bool,
    cluster: Array,
    following: Array,
    sizes: Array,
    refused: Array,
) -> None:
    for pair in order:
        small, large = cluster[a[pair]], cluster[b[pair]]
        if sizes[small] > sizes[large]:
            small, large = large, small
        state = np.int64(large) << 32 | sizes[small] + sizes[large]
        if small == large or refused[small] == state:
            continue
        possible, needed = np.int64(sizes[small]) * sizes[large], threshold
        for source in range(counts.shape[1]):
            both = np.int64(counts[small, source]) * counts[large, source]
            possible, needed = possible - both * across, max(needed, twice[source] * (both > 0))
        if probability[pair] < needed:
            continue
        total, seen, record = probability[pair], 1, small
        if sizes[large] > 1:
            total, seen = 0.0, 0
            for _ in range(sizes[small]):
                for at in range(starts[record], starts[record + 1]):
                    if cluster[neighbour[at]] == large:
                        total, seen = total + probability[pair_of[at]], seen + 1
                record = following[record]
        if total < threshold * (seen + _UNSEEN * min(possible - seen, _MOST_UNSEEN * np.sqrt(seen))):
            refused[small] = state
            continue
        for _ in range(sizes[small]):
            cluster[record], record = large, following[record]
        following[small], following[large] = following[large], following[small]
        sizes[large] += sizes[small]
        for source in range(counts.shape[1]):
            counts[large, source] += counts[small, source]


def average_linkage(
    source: Array, a: Array, b: Array, probability: Array, *, threshold: float, twice: Array, across: bool
) -> Array:
    """For each record, the number of a record that stands for its cluster.

    Pairs are taken from the likeliest down, and join their clusters if the mean probability between those reaches
    `threshold`. `twice` has, for each source, the probability that a pair needs to bring two of its records together.
    If `across`, pairs within a source
    were not sought, and their absence does not count.
    """
    records = len(source)
    graph = Graph.of(records, a, b, np.ones(len(a), bool))
    order = likeliest_first(probability, threshold)
    tracked = np.flatnonzero((twice > 0) | across)
    counts = np.ascontiguousarray(source[:, None] == tracked, np.int32)
    cluster, following = np.arange(records, dtype=np.int32), np.arange(records, dtype=np.int32)
    _merge(
        order, a, b, probability, graph.starts, graph.neighbour, graph.pair, threshold, counts, twice[tracked], across,
        cluster, following, np.ones(records, np.int32), np.full(records, -1),
    )  # fmt: skip
    return cluster
