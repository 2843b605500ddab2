"""What one source does to all its records, whatever the domain."""

import unicodedata
from collections.abc import Callable
from typing import Any

from training.worlds.dice import Dice
from training.worlds.style import Style
from training.worlds.world import Column, Kind, Row

_FILLERS = ("N/A", "unknown", "-", "none", "NULL", "?", "0", "TBD", "not given", "XXX", "n.a.")
_PUNCTUATION = str.maketrans("", "", ".,'()\"")


def _unaccent(value: str) -> str:
    return value if value.isascii() else unicodedata.normalize("NFKD", value).encode("ascii", "ignore").decode()


def _unpunctuate(value: str) -> str:
    return value.translate(_PUNCTUATION)


def draw_sparsity(dice: Dice, columns: list[Column[Any]]) -> list[float]:
    """Draw the share of empty values in each column."""
    gaps = dice.uniform(0, 0.8)
    core = dice.rate(0.3, 0.005, 0.12) if len(columns) > 3 else 0.0
    return [core if column.core else dice.rate(gaps, 0.02, 0.7) for column in columns]


class Source:
    """Writes entities as rows. An `eccentric` source departs from the `sparsity` that the task's sources share."""

    def __init__(
        self, dice: Dice, columns: list[Column[Any]], style: Style, sparsity: list[float], *, eccentric: bool
    ) -> None:
        self._dice = dice
        self.style = style
        self._columns = columns
        self._sparsity = list(sparsity)
        if eccentric:
            neglect = dice.uniform(0, 0.4)
            for at, column in enumerate(columns):
                if not column.core and dice.chance(neglect):
                    self._sparsity[at] = dice.pick((1.0, 1.0, dice.uniform(0.5, 0.95), 0.0))
        strays = dice.rate(0.15 if eccentric else 0.05, 0.1, 1)
        self._strays = {
            at: 1.0 if eccentric and dice.chance(0.3) else dice.uniform(0.05, 0.6)
            for at in range(1, len(columns))
            if dice.chance(strays)
        }
        self._stray_form = dice.pick(("{} {}", "{} {}", "{} - {}", "{} ({})", "{1} - {0}"))
        self._fillers = {at: self._filler(column) for at, column in enumerate(columns) if dice.chance(0.07)}
        self._width = dice.between(20, 45) if dice.chance(0.05) else None
        self._habits: list[Callable[[str], str]] = dice.some({_unaccent: 0.3})
        self._habits += dice.pick([[]] * 7 + [[str.upper], [str.upper], [str.lower]])
        self._unpunctuated = [at for at, c in enumerate(columns) if c.kind is Kind.TEXT] if dice.chance(0.12) else []

    def write(self, entity: object) -> Row:
        random, style = self._dice.random, self.style
        return [
            "" if sparsity and random() < sparsity else column.write(entity, style)
            for column, sparsity in zip(self._columns, self._sparsity, strict=True)
        ]

    def store(self, row: Row) -> Row:
        """Give a row, errors included, as it ends up in the source's table."""
        row = list(row)
        for at, rate in self._strays.items():
            if row[at] and len(row[at]) < 60 and self._dice.chance(rate):
                row[0], row[at] = self._stray_form.format(row[0], row[at]) if row[0] else row[at], ""
        for at in self._unpunctuated:
            row[at] = _unpunctuate(row[at])
        if self._width:
            row[0] = row[0][: self._width]
        for at, filler in self._fillers.items():
            row[at] = row[at] or filler
        for habit in self._habits:
            row = list(map(habit, row))
        return row

    def _filler(self, column: Column[Any]) -> str:
        if column.kind is Kind.CODE and self._dice.chance(0.6):
            return "1900-01-01" if "date" in column.name else self._dice.pick(("000000000", "99999", "9999999999"))
        return self._dice.pick(_FILLERS)
