"""Columns of two tables that hold the same thing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pairing:
    """Columns by position, in the order in which they join. At most one side has several."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    score: float

    @property
    def is_join(self) -> bool:
        return len(self.a) > 1 or len(self.b) > 1


def flip(pairings: list[Pairing]) -> list[Pairing]:
    """The same pairings, seen from the other table."""
    return [Pairing(pairing.b, pairing.a, pairing.score) for pairing in pairings]
