"""Find the columns that, joined, give one column of the other table."""

from collections.abc import Collection

import numpy as np
import polars as pl

from samewise.schema.cells import Cells, Floats
from samewise.schema.values import Profile

_INSIDE = 0.5
_GAIN = 0.005
_BALANCE = 0.75  # the shorter of the whole and its joined parts, as a share of the longer


def words_inside(whole: Profile, part: Profile) -> Floats:
    """By whole and part: how often the part's words occur in the whole, relative to how often they recur."""
    probes = part.words / part.words.sum(axis=2, keepdims=True).clip(1)
    found = ((whole.words > 0).mean(axis=0, dtype=np.float32)) @ probes.mean(axis=0).T
    recurring = (probes * (part.words[::-1] > 0)).sum(axis=2).mean(axis=0)
    return np.minimum(found / (recurring + 0.05), 1, dtype=float)


def find_parts(
    whole: int, wholes: Profile, parts: Profile, inside: Floats, free: Collection[int]
) -> tuple[list[int], float]:
    """Add free columns that are `inside` the whole while that brings their trigram counts nearer to the whole's.

    Gives the parts and their fit in 0..1, or no parts if fewer than two help or they leave much unexplained.
    """
    target = wholes.trigrams[:, whole].sum(axis=0) / max(wholes.filled[whole], 1)
    left = [part for part in sorted(free) if inside[part] >= _INSIDE]
    chosen: list[int] = []
    joined, filled, fit = np.zeros_like(target), 1.0, 0.0
    while left:
        counts = joined + parts.trigrams[:, left].sum(axis=0)
        rows = np.maximum(filled, parts.filled[left])
        fits = 2 * np.sqrt(counts) @ np.sqrt(target) / np.sqrt(rows) / (counts.sum(axis=1) / rows + target.sum())
        best = int(np.argmax((fits - fit) * inside[left]))
        if fits[best] < fit + _GAIN:
            break
        chosen.append(left.pop(best))
        joined, filled, fit = counts[best], rows[best], fits[best]
    shorter, longer = sorted([joined.sum() / filled, target.sum()])
    return (chosen, float(fit)) if len(chosen) > 1 and shorter >= _BALANCE * longer else ([], 0.0)


def in_joining_order(whole: int, wholes: Cells, parts: Cells, chosen: list[int]) -> tuple[int, ...]:
    """Sort the parts by where their words stand in the whole. A word of several parts is shared among them."""
    owners = parts.words.filter(pl.col("column").is_in(chosen)).group_by("word", "column").len()
    owners = owners.with_columns(share=pl.col("len") / pl.sum("len").over("word"))
    found = wholes.words.filter(column=whole).select("word", "place").join(owners, on="word")
    place = ((pl.col("place") * pl.col("share")).sum() / pl.sum("share")).round(6)
    places = dict(found.group_by("column").agg(place).iter_rows())
    return tuple(sorted(chosen, key=lambda part: (places.get(part, 0.5), part)))
