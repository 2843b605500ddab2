"""From scored pairs of records to an entity for each row."""

from dataclasses import dataclass

import numpy as np

from samewise.cluster.cardinality import cluster_sources
from samewise.cluster.confidence import confidence
from samewise.cluster.rows import Rows
from samewise.compiled import Array
from samewise.tokenise import Records

_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Entities:
    """The entity and confidence of each row, and for each source whether it was taken to be duplicate-free."""

    entity: Array
    confidence: Array
    duplicate_free: Array


def find_entities(
    records: Records,
    rows: Rows,
    a: Array,
    b: Array,
    probability: Array,
    *,
    threshold: float,
    across: bool,
    sources: int,
    duplicate_free: Array | None,
) -> Entities:
    """Cluster the records. Equal rows stay together if they match each other or anything else, unless the user
    says that their source is `duplicate_free`."""
    # An unlikely pair can only count against a merge, and only where both its records have a likely partner.
    likely, linked = probability >= min(threshold, _NEGLIGIBLE), np.zeros(len(records), bool)
    linked[a[likely]] = linked[b[likely]] = True
    relevant = np.flatnonzero(linked[a] & linked[b])
    a, b, probability = a[relevant], b[relevant], probability[relevant]
    cluster, free = cluster_sources(
        records.source,
        a,
        b,
        probability,
        threshold=threshold,
        across=across,
        sources=sources,
        duplicate_free=duplicate_free,
    )
    matched = np.bincount(cluster, minlength=len(cluster))[cluster] > 1
    together = matched.copy()
    loops = np.flatnonzero(a == b)
    together[a[loops]] |= probability[loops] >= threshold
    if duplicate_free is not None:
        together &= ~duplicate_free[records.source]
    # A record's pair with itself is inside its cluster only if its rows stay together.
    apart = loops[~together[a[loops]]]
    sure = confidence(cluster, *(np.delete(column, apart) for column in (a, b, probability)))
    sure[a[apart]] *= 1 - probability[apart]
    tied = matched & ~together
    sure[tied] /= records.copies[tied]  # equal rows, of which only one may take the partner
    return Entities(rows.entities(cluster, together), sure[records.of_row], free)
