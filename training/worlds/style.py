"""How one source habitually writes its records."""

from collections.abc import Sequence
from typing import TypeVar

from training.worlds.dice import Dice

T = TypeVar("T")


class Style:
    """Named habits, each settled at random the first time that it is asked about.

    The sources of a task share `customs`, and a source follows each custom with probability `conformity`.
    """

    def __init__(self, dice: Dice, customs: dict[str, float], conformity: float, consistency: float) -> None:
        self._dice = dice
        self._random = dice.random
        self._customs = customs
        self._conformity = conformity
        self._consistency = consistency
        self._rates: dict[str, float] = {}
        self._favourites: dict[str, tuple[float, float]] = {}

    def does(self, habit: str, prevalence: float) -> bool:
        """Say whether this record shows a convention that the share `prevalence` of all sources follow."""
        rate = self._rates.get(habit)
        if rate is None:
            follows = self._leaning(habit) < prevalence
            rate = self._rates[habit] = 1 - self._lapses() if follows else self._lapses() * prevalence
        return self._random() < rate

    def sometimes(self, habit: str, most: float) -> bool:
        """Say whether this record shows a variation that no source has in more than the share `most` of its records."""
        rate = self._rates.get(habit)
        if rate is None:
            rate = self._rates[habit] = most * self._leaning(habit) ** 2
        return self._random() < rate

    def pick(self, habit: str, options: Sequence[T]) -> T:
        """Give the source's favourite option, or at times another."""
        settled = self._favourites.get(habit)
        if settled is None:
            settled = self._favourites[habit] = (self._leaning(habit), self._lapses())
        leaning, lapses = settled
        if lapses and self._random() < lapses:
            leaning = self._random()
        return options[int(leaning * len(options))]

    def _leaning(self, habit: str) -> float:
        custom = self._customs.setdefault(habit, self._random())
        return custom if self._dice.chance(self._conformity) else self._random()

    def _lapses(self) -> float:
        return self._dice.rate(1 - self._consistency, 0.05, 0.7)
