"""A latitude, a longitude, or both in one cell, compared by distance."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from samewise.kinds.cells import per_distinct
from samewise.kinds.column_sample import ColumnSample, fit
from samewise.kinds.decimals import reread_decimals, write_decimals
from samewise.kinds.kind import Comparer, Kind, Role
from samewise.kinds.traits import Levels, level_by_distance

_HEADERS = "lat latitude lon lng long longitude latlon latlng coordinates coords geo breitengrad langengrad"
_LIMITS = (0.0002, 0.002, 0.02, 0.2, 1.0)  # degrees: about 20 m, 200 m, 2 km, 20 km and 100 km
_PRECISE = r"-?(?:1[0-7]\d|\d\d?)\.\d{4,}"
_DECIMAL = r"([-+])?([0-9]{1,3}(?:[.,][0-9]+)?)"
_SEXAGESIMAL = r"(?: ?([0-9.]+)')?(?: ?([0-9.]+)(?:\"|''))?"
_ANGLE = rf"{_DECIMAL}{_SEXAGESIMAL} ?([nsew])?"


def _recognise(column: ColumnSample) -> float:
    if column.with_digits < 0.5 or column.length > 45:
        return 0.0
    if column.named(_HEADERS):
        return fit(1, hinted=True) if column.share(r"(?:point)?[-+\d.,;'\" nsew()\[\]]+") >= 0.5 else 0.0
    pairs = column.share(rf"(?:point ?)?[(\[]?{_PRECISE}[,; ]+{_PRECISE}[)\]]?")
    # Shares and ratios have many places too, but lie between -1 and 1.
    single = column.share(rf"(?!-?0\.){_PRECISE}")
    return 0.91 if pairs + single >= 0.4 else 0.0


def _degrees(sign: pl.Series, whole: pl.Series, minutes: pl.Series, seconds: pl.Series, side: pl.Series) -> pl.Series:
    degrees = whole.str.replace(",", ".", literal=True).cast(pl.Float64)
    for part, size in ((minutes, 60), (seconds, 3600)):
        degrees += part.cast(pl.Float64, strict=False).fill_null(0) / size
    negative = (sign == "-").fill_null(False) | side.is_in(["s", "w"]).fill_null(False)
    return write_decimals((-degrees).zip_with(negative, degrees).round(6))


def _read(values: pl.Series) -> pl.Series:
    # Well-known text puts the longitude first.
    text = values.str.to_lowercase().str.replace(r"^point ?\((\S+) (\S+)\)$", "$2 $1").str.strip_chars("()[] ")
    groups = text.str.extract_groups(rf"^{_ANGLE}(?:[,; ]+{_ANGLE})?$").struct.unnest().get_columns()
    first, second = _degrees(*groups[:5]), _degrees(*groups[5:])
    return pl.select(pl.coalesce(first + ", " + second, first, values)).to_series()


def _traits(values: pl.Series) -> NDArray[np.float64]:
    first, second = values.str.split_exact(", ", 1).struct.unnest()
    return np.column_stack([reread_decimals(first).to_numpy(), reread_decimals(second).fill_null(0).to_numpy()])


def _levels(a: NDArray[np.float64], b: NDArray[np.float64]) -> Levels:
    apart = np.abs((a - b + 180) % 360 - 180)
    across = apart[:, 1] * np.cos(np.radians((a[:, 0] + b[:, 0]) / 2))
    return level_by_distance(np.hypot(apart[:, 0], across), _LIMITS)


COORDINATES = Kind(
    "coordinates",
    Role.PLACE,
    _recognise,
    lambda values: per_distinct(values, _read),
    Comparer(_traits, _levels),
    filler=r"[0.,;() ]+",
)
