"""Choose the pairs of records worth comparing, with no blocking rules.

A match dropped here cannot be recovered later, so small tables get a thorough search. Large ones get a fixed effort for
each record, which keeps the time linear however common a value is.
"""

import itertools
import threading
from dataclasses import dataclass

import numpy as np

from samewise.candidates.index import build_index, key_weights
from samewise.candidates.neighbours import MOST_NEIGHBOURS, nearest
from samewise.compiled import Array, Workers
from samewise.tokenise import Records


@dataclass(frozen=True)
class Effort:
    """How hard to look for each record's neighbours."""

    grams: bool
    """Whether trigrams are keys. They find records that have a typo in every token."""
    visits: int
    """How many block members a record may look at."""
    quota: int
    """How many neighbours a record keeps, however faint."""
    strict: bool
    """Whether to drop neighbours that share no more than chance would explain."""

    @classmethod
    def for_size(cls, records: int, characters: int) -> "Effort":
        """The effort that a table of this size can afford."""
        if records <= 80_000 and characters <= 12_000_000:
            return cls(grams=True, visits=min(5000, 100_000_000 // max(records, 1)), quota=10, strict=False)
        return cls(grams=False, visits=max(160, 40_000_000 // records), quota=10, strict=True)


@dataclass(frozen=True)
class Candidates:
    """Pairs of records, sorted, with `a <= b`. A record that several rows hold is paired with itself."""

    a: Array
    b: Array
    strict: bool

    def __len__(self) -> int:
        return len(self.a)


def find_candidates(records: Records, *, across: bool, workers: Workers, effort: Effort | None = None) -> Candidates:
    """Pair each record with its nearest neighbours: from other sources only, if `across`."""
    count = len(records)
    effort = effort or Effort.for_size(count, len(records.text))
    index = build_index(records, effort.visits // 16 if effort.strict else count + 1, effort.grams, workers)
    weight_of_size, scratch = key_weights(count), threading.local()
    bounds = [0, *(np.flatnonzero(np.diff(records.source)) + 1).tolist(), count] if across else [0, count]

    def search(job: tuple[int, int, int, int]) -> Array:
        first, last, source_start, source_end = job
        quota, size = effort.quota, source_end - source_start
        if across:  # when a large source meets a small one, most of its records can have no partner
            quota = max(2, round(quota * min(1, (count - size) / size) ** 0.5))
        if not hasattr(scratch, "sums"):
            scratch.sums = np.zeros((count, 2), np.float32)
        touched, best = np.empty(effort.visits + 1, np.int32), np.empty(MOST_NEIGHBOURS + 1, np.int64)
        pairs = np.empty((last - first) * MOST_NEIGHBOURS, np.int64)
        barred = (source_start, source_end) if across else (0, 0)
        found = nearest(
            first, last, index.members, index.memberships, index.starts, index.norms, weight_of_size,
            barred, effort.visits, quota, effort.strict, scratch.sums, touched, best, pairs,
        )  # fmt: skip
        return pairs[:found].copy()

    batch = max(500, count // 64)
    jobs = [
        (first, min(first + batch, end), start, end)
        for start, end in itertools.pairwise(bounds)
        for first in range(start, end, batch)
    ]
    repeated = np.flatnonzero((records.copies > 1) & (not across))
    repeated = repeated[records.cells["count"][repeated].any(axis=1)]
    pairs = np.concatenate([*workers.each(search, jobs), repeated << 32 | repeated])
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return Candidates((pairs >> 32).astype(np.int32), pairs.astype(np.int32), effort.strict)
