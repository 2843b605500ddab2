"""Titles, labels and whatever else no other kind claims."""

import polars as pl

from samewise.kinds.cells import plain_words, rewrite
from samewise.kinds.kind import Comparer, Kind, Role
from samewise.kinds.numbering import NUMBERED, numbering
from samewise.kinds.traits import Keys, Levels, agree, conflict, first_level, traits_where
from samewise.levels import Level

# Only units that are not also words: "3 in 1" and "4 a day" are not measures.
_MEASURE = r"([0-9])[ -]((?i-u:[kmgt]b|[kmg]?hz|[kmg]bps|mp|[mck]m|[mk]g|ml|oz|lbs?|ft|mah|rpm|dpi|kw))(?-u:\b)"


def join_measures(values: pl.Series) -> pl.Series:
    """Write `16 GB` as `16GB`: one rare word, where the two parts are both common."""
    return rewrite(values, _MEASURE, lambda cells: cells.str.replace_all(_MEASURE, "${1}${2}"))


def _traits(values: pl.Series) -> Keys:
    return traits_where(values, NUMBERED, 2, lambda cells: numbering(plain_words(cells)))


def _levels(a: Keys, b: Keys) -> Levels:
    return first_level((agree(a[:, 0], b[:, 0]) & conflict(a[:, 1], b[:, 1]), Level.SIBLING))


TEXT = Kind("text", Role.TEXT, lambda column: 0.4, join_measures, Comparer(_traits, _levels))
