"""Titles, labels and whatever else no other kind claims."""

import polars as pl

from samewise.kinds.cells import plain_words, rewrite
from samewise.kinds.kind import Comparer, Kind, Role
from samewise.kinds.numbering import NUMBERED, UNITS, numbering
from samewise.kinds.traits import Keys, Levels, agree, conflict, first_level, traits_where
from samewise.levels import Level

_MEASURE = rf"([0-9])[ -]((?i-u:{UNITS}))(?-u:\b)"


def join_measures(values: pl.Series) -> pl.Series:
    """Write `16 GB` as `16GB`: one rare word, where the two parts are both common."""
    return rewrite(values, _MEASURE, lambda cells: cells.str.replace_all(_MEASURE, "${1}${2}"))


def _traits(values: pl.Series) -> Keys:
    return traits_where(values, NUMBERED, 3, lambda cells: numbering(plain_words(cells)))


def _levels(a: Keys, b: Keys) -> Levels:
    same_letters = agree(a[:, 0], b[:, 0])
    return first_level(
        (same_letters & conflict(a[:, 2], b[:, 2]), Level.CONFLICT),
        (same_letters & conflict(a[:, 1], b[:, 1]), Level.SIBLING),
    )


TEXT = Kind("text", Role.TEXT, lambda column: 0.4, join_measures, Comparer(_traits, _levels))
