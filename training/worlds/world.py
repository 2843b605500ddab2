"""What a domain provides: families of entities, and columns that write them down."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Generic, Self, TypeVar

from training.worlds.dice import Dice
from training.worlds.style import Style
from training.worlds.vocabulary import Language

E = TypeVar("E")
Row = list[str]  # one value for each column; the empty string is a missing value


class Kind(Enum):
    """Which errors a column's values suffer."""

    NAME = "name"
    TEXT = "text"
    CODE = "code"
    CATEGORY = "category"


@dataclass(frozen=True)
class Column(Generic[E]):
    """A `core` column is in every source and is seldom empty."""

    name: str
    kind: Kind
    write: Callable[[E, Style], str]
    core: bool = False

    def as_core(self) -> Self:
        return replace(self, core=True)


class World(ABC, Generic[E]):
    """One random instance of a domain, big enough for `size` entities.

    The first of `columns` is the one into which stray values are typed. `composites` names further columns that
    repeat other columns' values side by side, errors included. `typos` scales the error rates, for domains whose
    variation is mostly in the wording.
    """

    columns: list[Column[E]]
    typos = 1.0

    def __init__(self, dice: Dice, size: int) -> None:
        self.dice = dice
        self.size = size
        self.language = Language(dice)
        self.composites: dict[str, tuple[str, ...]] = {}
        self.kinship = 0.0 if dice.chance(0.15) else 0.9 * dice.uniform(0.15, 1) ** 2.6
        self._fertility = dice.uniform(0.15, 0.7)

    @abstractmethod
    def invent(self) -> E:
        """Make an entity that is unrelated to the others."""

    @abstractmethod
    def sibling(self, entity: E) -> E:
        """Make a different entity that has much in common with this one."""

    @abstractmethod
    def identity(self, entity: E) -> Hashable:
        """Give what no two entities may share, because no reader could then tell them apart."""

    def change(self, entity: E) -> E:
        """Give the same entity at another time."""
        return entity

    def family(self) -> list[E]:
        members = [self.invent()]
        if self.dice.chance(self.kinship):
            for _ in range(self.dice.geometric(self._fertility)):
                members.append(self.sibling(self.dice.pick(members)))
        return members

    def populate(self) -> list[E]:
        """List `size` distinct entities, family by family."""
        found: dict[Hashable, E] = {}
        while len(found) < self.size:
            for entity in self.family():
                found.setdefault(self.identity(entity), entity)
        return list(found.values())[: self.size]

    def optional(self, *columns: tuple[float, Column[E]]) -> list[Column[E]]:
        """Keep each column with about its probability; some tasks keep more of them and some fewer."""
        richness = self.dice.uniform(0.4, 1.5)
        return [column for probability, column in columns if self.dice.chance(probability * richness)]
