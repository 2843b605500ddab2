"""Read from the data which sources hold each entity once, and cluster accordingly."""

import numpy as np

from samewise.cluster.linkage import average_linkage
from samewise.compiled import Array

_MOST_REPEATS = 0.07
"""A source whose matched records share their cluster less often than this more likely has rivals than duplicates."""
_FEWEST_MATCHED = 20
_SURE = 0.95
"""A source that only looks duplicate-free may still hold a duplicate, if the evidence is this strong."""
_NEVER = 2.0


def cluster_sources(
    source: Array,
    a: Array,
    b: Array,
    probability: Array,
    *,
    threshold: float,
    across: bool,
    sources: int,
    duplicate_free: Array | None,
) -> tuple[Array, Array]:
    """Each record's cluster, and for each source whether it is duplicate-free: as given, or else as found."""

    def clusters(twice: Array) -> Array:
        return average_linkage(source, a, b, probability, threshold=threshold, twice=twice, across=across)

    if duplicate_free is not None:
        return clusters(_NEVER * duplicate_free), duplicate_free
    cluster, found = clusters(np.zeros(sources)), np.zeros(sources, bool)
    if sources > 1:
        matched = np.bincount(cluster, minlength=len(cluster))[cluster] > 1
        held, counts = np.unique(cluster[matched].astype(np.int64) * sources + source[matched], return_counts=True)
        entities, repeats = (np.bincount(held % sources, weights, sources) for weights in (None, counts - 1))
        found = (entities >= _FEWEST_MATCHED) & (repeats < _MOST_REPEATS * entities)
        # Too few links show nothing, and a file that is linked to another more often holds rivals than duplicates.
        presumed = found | (across & (entities < _FEWEST_MATCHED))
        if repeats[presumed].any():
            cluster = clusters(_SURE * presumed)
    return cluster, found
