"""Pairwise precision, recall and F1, from the sizes of groups: the pairs within a cluster are never listed."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Pairwise:
    """A score with nothing to count is 1: no pair found is no false pair."""

    precision: float
    recall: float
    f1: float
    found: int
    true: int
    correct: int

    @classmethod
    def of(cls, *, found: int, true: int, correct: int) -> "Pairwise":
        def share(part: int, whole: int) -> float:
            return part / whole if whole else 1.0

        return cls(share(correct, found), share(correct, true), share(2 * correct, found + true), found, true, correct)


def pairs_within(table: pl.DataFrame, *by: str) -> int:
    """The number of pairs of rows that agree on all these columns."""
    sizes = table.group_by(by).len()["len"].cast(pl.Int64)
    return int((sizes * (sizes - 1) // 2).sum())
