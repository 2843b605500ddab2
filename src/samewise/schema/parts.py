"""Find the columns that, joined, give one column of the other table."""

import numpy as np
import polars as pl

from samewise.schema.cells import Cells, Floats
from samewise.schema.pairing import Pairing
from samewise.schema.values import Profile, self_overlap

_SURE = 0.9  # a pairing with this score may grow, and is never broken up
_INSIDE = 0.55
_GAIN = 0.005
_BALANCE = 0.75  # the shorter of the whole and its joined parts, as a share of the longer
_FIT = 0.85  # the fit of the joined parts, as a share of the fit between the whole's own halves


def join_parts(pairings: list[Pairing], a: Profile, b: Profile, headers: Floats, in_rows: Floats) -> list[Pairing]:
    """Pair columns of a with several of b where those fit better than one, the best fit first.

    `in_rows` says how much of b's cells is in a's, in the rows that match.
    """
    inside = np.maximum(in_rows, _words_inside(a, b)) + headers
    needed = _FIT * self_overlap(a.trigrams)

    def search(whole: int) -> tuple[list[int], float]:
        sure = [p for p in pairings if p.score >= _SURE or p.is_join]
        own = [p for p in sure if whole in p.a]
        taken = {part for p in sure if p not in own for part in p.b}
        free = [part for part in np.flatnonzero(inside[whole] >= _INSIDE).tolist() if part not in taken]
        if len(free) < 2 or not a.filled[whole] or any(p.is_join for p in own):
            return [], 0.0
        parts, fit = _grow(a.trigrams[:, whole].sum(axis=0) / a.filled[whole], b, free, inside[whole], headers[whole])
        accepted = len(parts) > 1 and fit >= needed[whole] and all(p.b[0] in parts for p in own)
        return (parts, fit) if accepted else ([], 0.0)

    found = {whole: search(whole) for whole in range(len(a.filled))}
    for whole in sorted((whole for whole in found if found[whole][0]), key=lambda whole: -found[whole][1]):
        parts, _ = search(whole)
        if parts:
            pairings = [p for p in pairings if whole not in p.a and set(p.b).isdisjoint(parts)]
            score = float(np.minimum(inside[whole, parts], 1).mean())
            pairings.append(Pairing((whole,), _in_joining_order(whole, a.sample, b.sample, parts), score))
    return pairings


def _words_inside(a: Profile, b: Profile) -> Floats:
    """How often the words of b's column occur in a's, relative to how often they recur in their own."""
    probes = b.words / b.words.sum(axis=2, keepdims=True).clip(1)
    found = (a.words > 0).mean(axis=0, dtype=np.float32) @ probes.mean(axis=0).T
    recurring = np.vecdot(probes, b.words[::-1] > 0).mean(axis=0)
    return np.asarray(np.minimum(found / (recurring + 0.05), 1), dtype=float)


def _grow(target: Floats, b: Profile, free: list[int], inside: Floats, headers: Floats) -> tuple[list[int], float]:
    """Add columns while that brings their trigrams per row nearer to the target. Gives the columns and their fit.

    A column whose header is like the whole's also gains by filling a gap in length: a few rows with no record in
    common show nothing else. Columns that leave the length far off are no answer.
    """
    parts: list[int] = []
    joined, filled, fit, balance = np.zeros_like(target), 1.0, 0.0, 0.0
    while free:
        counts = joined + b.trigrams[:, free].sum(axis=0)
        rows = np.maximum(filled, b.filled[free])
        lengths = counts.sum(axis=1) / rows
        fits = 2 * np.sqrt(counts) @ np.sqrt(target) / np.sqrt(rows) / (lengths + target.sum())
        balances = np.minimum(lengths, target.sum()) / np.maximum(lengths, target.sum())
        gains = fits - fit + headers[free] ** 2 * (balances - balance)
        gains[(gains < _GAIN) | (balances <= balance)] = 0
        if not gains.any():
            break
        best = int(np.argmax(gains * inside[free]))
        parts.append(free.pop(best))
        joined, filled, fit, balance = counts[best], rows[best], fits[best], balances[best]
    return (parts, float(fit)) if balance >= _BALANCE else ([], 0.0)


def _in_joining_order(whole: int, a: Cells, b: Cells, parts: list[int]) -> tuple[int, ...]:
    """Sort the parts by where their words stand in the whole. A word of several parts is shared among them.

    If the words of a part are nowhere in the whole, the parts keep the order of their table.
    """
    owners = b.words.filter(pl.col("column").is_in(parts)).group_by("word", "column").len()
    owners = owners.with_columns(share=pl.col("len") / pl.sum("len").over("word"))
    found = a.words.filter(column=whole).select("word", "place").join(owners, on="word")
    place = ((pl.col("place") * pl.col("share")).sum() / pl.sum("share")).round(6)
    places = dict(found.group_by("column").agg(place).iter_rows())
    return tuple(sorted(parts, key=lambda part: (places[part] if len(places) == len(parts) else 0, part)))
