"""How often, and in which columns, one source's records go wrong."""

from collections.abc import Callable, Sequence
from typing import Any

from training.worlds.dice import Dice
from training.worlds.errors import ERRORS, Error
from training.worlds.formats import join
from training.worlds.world import Column, Kind, Row


def draw_dirt(dice: Dice) -> float:
    """Draw the share of a copy's values that are mistyped."""
    low, high = dice.weighted({(0.003, 0.04): 2.2, (0.04, 0.2): 4.5, (0.2, 0.55): 3.3, (0.5, 0.8): 0.8})
    return dice.log_uniform(low, high)


class Noise:
    """Damages rows. `stranger` gives the value that a random other entity has in a column."""

    def __init__(self, dice: Dice, columns: Sequence[Column[Any]], dirt: float, stranger: Callable[[int], str]) -> None:
        self._dice = dice
        self._stranger = stranger
        # A narrow table has nothing to make up for a lost value.
        redundancy = min(1.0, max(0, len(columns) - 2) / 5)
        replaced = min(0.15, dice.rate(0.65, 0.05, 0.6) * dirt) * redundancy
        lost = dice.rate(0.7, 0.05, 1.0) * dirt * redundancy
        self._thresholds = []
        for column in columns:
            weight = dice.log_uniform(0.4, 1.8)
            replace = min(0.15, replaced * weight * (0.3 if column.core and column.kind is Kind.TEXT else 1))
            if len(columns) > 3 and not (column.core and column.kind is Kind.TEXT) and dice.chance(dirt / 2):
                replace = dice.uniform(0.1, 0.3)  # one column that this source often gets wrong
            lose = lost * (0.4 if column.core else weight)
            mistype = dirt * weight * {Kind.CATEGORY: 0.1, Kind.CODE: 0.6}.get(column.kind, 1)
            self._thresholds.append((replace, replace + lose, replace + lose + mistype))
        mixes = {kind: self._mix(weights) for kind, weights in ERRORS.items()}
        self._errors = [mixes[column.kind] for column in columns]
        self._again = dice.uniform(0, 0.15) + dirt / 2
        self._bad_share = dice.uniform(0.25, 0.7) if dice.chance(0.4) else 1.0
        self._swapped = dice.rate(0.35, 0.02, 0.3) * dirt
        self._swappable = [
            at for at in range(len(columns) - 1) if {columns[at].kind, columns[at + 1].kind} <= {Kind.NAME, Kind.TEXT}
        ]
        self._scraped = dice.rate(0.3, 0.1, 0.8) * dirt
        self._texts = [at for at, column in enumerate(columns) if column.kind is Kind.TEXT]
        self._missplit = dice.rate(0.2, 0.02, 0.3) * dirt

    def damage(self, row: Row) -> Row:
        dice, row = self._dice, list(row)
        severity = self._bad_share**-0.7 if dice.chance(self._bad_share) else 0.1
        for at, (replace, lose, mistype) in enumerate(self._thresholds):
            draw = dice.random() / severity
            if draw >= mistype or not row[at]:
                continue
            if draw < lose:
                row[at] = self._stranger(at) if draw < replace else ""
                continue
            for _ in range(dice.geometric(self._again) + len(row[at]) // 80):
                row[at] = dice.pick(self._errors[at])(row[at], dice).strip() or row[at]
        for at in self._texts:
            if row[at].count(" ") > 2 and dice.chance(self._scraped * severity):
                row[at] = self._miscut(row[at].split(), self._stranger(dice.pick(self._texts)).split())
        if self._swappable and dice.chance(self._swapped * severity):
            at = dice.skewed(self._swappable)
            row[at], row[at + 1] = row[at + 1], row[at]
        if len(row) > 1 and dice.chance(self._missplit * severity):
            at = dice.skewed(range(len(row) - 1))
            row[at], _, last_word = row[at].rpartition(" ")
            row[at + 1] = join(last_word, row[at + 1])
        return row

    def _miscut(self, words: list[str], others: list[str]) -> str:
        """Cut a text out of a page badly: lose one end of it, or take in words from round it."""
        dice = self._dice
        keep, extra = dice.between(len(words) // 2, len(words)), others[: dice.between(0, 4)]
        return " ".join(
            dice.pick((words[:keep], words[:keep], words[-keep:], words + extra, extra + words, words[:keep] + extra))
        )

    def _mix(self, weights: dict[Error, float]) -> list[Error]:
        """List errors in the proportions in which this source makes them."""
        return self._dice.choices(list(weights), [w * self._dice.log_uniform(0.1, 3) for w in weights.values()], k=40)
