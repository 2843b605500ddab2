"""Weigh the evidence on two samples, and decide which columns go together."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from samewise.schema.cells import Cells, Floats, cut
from samewise.schema.headers import header_similarity
from samewise.schema.parts import find_parts, in_joining_order, words_inside
from samewise.schema.rows import Agreement, compare_rows
from samewise.schema.values import Profile, describe, overlap, resemblance

_SURE = 0.9


@dataclass(frozen=True)
class Pairing:
    """Columns of two tables that hold the same thing, by position. At most one side has several."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    score: float

    def flipped(self) -> "Pairing":
        return Pairing(self.b, self.a, self.score)


def pair_columns(a: pl.DataFrame, b: pl.DataFrame, *, typical_a: int, typical_b: int) -> list[Pairing]:
    """Pair the columns of two samples, whose first `typical` rows were drawn fairly. No column is used twice."""
    cells_a, cells_b = cut(a, typical_a), cut(b, typical_b)
    word_bins = min(2**15, 2**21 // max(a.width, b.width))
    profile_a, profile_b = describe(cells_a, word_bins), describe(cells_b, word_bins)
    headers = header_similarity(a.columns, b.columns)
    rows = compare_rows(cells_a, cells_b)
    pairings = _assign(_log_odds(headers, profile_a, profile_b, rows))
    trust = _trust(rows.pairs)
    b_in_a = _inside(profile_a, profile_b, headers, rows.b_in_a, trust)
    a_in_b = _inside(profile_b, profile_a, headers.T, rows.a_in_b.T, trust.T)
    pairings = _split(pairings, (cells_a, profile_a), (cells_b, profile_b), b_in_a)
    pairings = _split([p.flipped() for p in pairings], (cells_b, profile_b), (cells_a, profile_a), a_in_b)
    return [pairing.flipped() for pairing in pairings]


def _trust(count: Floats) -> Floats:
    """From 0 to 1 as the number of cases grows."""
    return count / (count + 3)


def _log_odds(headers: Floats, a: Profile, b: Profile, rows: Agreement) -> Floats:
    """The evidence that two columns hold the same thing, as natural log odds."""
    form = (
        np.log(resemblance(a.shapes, b.shapes))
        + np.log(resemblance(a.lengths, b.lengths))
        + np.log(resemblance(a.magnitudes, b.magnitudes))
        - 3 * np.abs(np.subtract.outer(a.variety, b.variety))
    )
    content = (
        2 * resemblance(a.trigrams, b.trigrams) + 2 * resemblance(a.words, b.words) + 2 * overlap(a.words, b.words) - 2
    )
    values = np.where(np.outer(a.filled, b.filled) > 0, np.maximum(form + content, -5), 0)
    values += np.outer(a.filled == 0, b.filled == 0)
    agreement = np.maximum(np.sqrt(rows.a_in_b * rows.b_in_a), rows.translation)
    return np.asarray(7 * headers**2 + values + 8 * _trust(rows.pairs) * (agreement - 0.2) - 2.5)


def _assign(log_odds: Floats) -> list[Pairing]:
    """Take the best pairs first. The more columns have found a partner, the likelier the rest have one too."""
    left = log_odds.copy()
    pairings: list[Pairing] = []
    for paired in range(min(left.shape)):
        i, j = divmod(int(np.argmax(left)), left.shape[1])
        odds = left[i, j] + 3 * (paired + 1) / max(left.shape)
        if odds < 0:
            break
        pairings.append(Pairing((i,), (j,), float(1 / (1 + np.exp(-odds)))))
        left[i, :] = left[:, j] = -np.inf
    return pairings


def _inside(whole: Profile, part: Profile, headers: Floats, in_rows: Floats, trust: Floats) -> Floats:
    """By whole and part: the evidence that the part is within the whole."""
    return np.maximum(trust * in_rows, (1 - trust / 2) * words_inside(whole, part)) + headers / 2


def _split(
    pairings: list[Pairing], a: tuple[Cells, Profile], b: tuple[Cells, Profile], inside: Floats
) -> list[Pairing]:
    """Pair columns of a with several of b where those fit better than one, the best fit first."""
    (cells_a, profile_a), (cells_b, profile_b) = a, b

    def search(whole: int) -> tuple[list[int], float]:
        sure = [p for p in pairings if p.score >= _SURE or len(p.a + p.b) > 2]
        if any(whole in p.a and len(p.a + p.b) > 2 for p in sure):
            return [], 0.0
        free = set(range(cells_b.width)).difference(*(p.b for p in sure if whole not in p.a))
        parts, fit = find_parts(whole, profile_a, profile_b, inside[whole], free)
        return (parts, fit) if all(p.b[0] in parts for p in sure if whole in p.a) else ([], 0.0)

    fits = {whole: search(whole)[1] for whole in range(cells_a.width)}
    for whole in sorted(filter(fits.get, fits), key=lambda whole: -fits[whole]):
        parts, _ = search(whole)
        if parts:
            pairings = [p for p in pairings if whole not in p.a and set(p.b).isdisjoint(parts)]
            score = float(np.minimum(inside[whole, parts], 1).mean())
            pairings.append(Pairing((whole,), in_joining_order(whole, cells_a, cells_b, parts), score))
    return pairings
