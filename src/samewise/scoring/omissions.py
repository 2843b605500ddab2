"""Learn which tokens matches may leave out.

In one table "Ltd" comes and goes between two records of a company, while "II" or "black" never does. A token that a
pair does not share counts against it by how rarely other likely matches omit that token.
"""

import numpy as np

from samewise.compare.glance import fetch_row
from samewise.compare.whole import squash
from samewise.compiled import Array, kernel, prefetch, step
from samewise.tokenise import Records

SIDE_OMISSIONS = 3
_SLOTS = 1 << 17
_PRIOR_PAIRS = 1.5


@step
def _slot(token: np.void) -> int:
    return token["hash"] & _SLOTS - 1  # type: ignore[no-any-return]


@kernel
def _walk(
    a: Array,
    b: Array,
    cells: Array,
    tokens: Array,
    lacking: Array,
    weights: Array,
    counts: Array,
    usual: Array,
    out: Array,
) -> None:
    """Add the pairs to `counts` if `out` is empty; otherwise describe them, leaving their own `weights` out."""
    for pair in range(len(a)):
        for rows in (a, b):
            fetch_row(cells, rows[min(pair + 8, len(a) - 1)])
            for offset in range(0, 192, 64):
                prefetch(tokens, cells[rows[min(pair + 4, len(a) - 1)], 0].first, offset)
        for side in range(2):
            record, other = (b[pair], a[pair]) if side else (a[pair], b[pair])
            place, surprise, worst, contrast = 0, 0.0, 0.0, 0.0
            for field in range(cells.shape[1]):
                cell = cells[record, field]
                for at in range(cell.first, cell.first + cell.count):
                    lacks = np.float32(lacking[pair, side] >> np.uint64(place & 63) & np.uint64(1))
                    place += 1
                    if place > 64 or tokens[at].repeat or not cells[other, field].count:
                        continue
                    count, match, near = counts[_slot(tokens[at])], weights[0, pair], weights[1, pair]
                    if not len(out):
                        count[0], count[1] = count[0] + match, count[1] + match * lacks
                        count[2], count[3] = count[2] + near, count[3] + near * lacks
                        usual[field, 0], usual[field, 1] = usual[field, 0] + match, usual[field, 1] + match * lacks
                    elif lacks:
                        base = (usual[field, 1] + 0.5) / (usual[field, 0] + 2)
                        in_matches = (max(count[1] - match, 0) + _PRIOR_PAIRS * base) / (
                            max(count[0] - match, 0) + _PRIOR_PAIRS
                        )
                        in_others = (max(count[3] - near, 0) + _PRIOR_PAIRS * 0.7) / (
                            max(count[2] - near, 0) + _PRIOR_PAIRS
                        )
                        surprise, worst = surprise - np.log(in_matches), max(worst, np.log(base / in_matches))
                        contrast += max(0.0, np.log(in_others / in_matches))
            if len(out):
                first = side * SIDE_OMISSIONS
                out[pair, first], out[pair, first + 1] = 255 * squash(max(surprise, 0), 5), 255 * squash(worst, 1.5)
                out[pair, first + 2] = 255 * squash(contrast, 4)


def omissions(
    records: Records, a: Array, b: Array, lacking: Array, weights: Array, sample: Array, pairs: Array
) -> Array:
    """Bytes for each side of `pairs`, learnt from `sample`, whose `weights` as matches and near misses are given."""
    counts, usual = np.zeros((_SLOTS, 4), np.float32), np.zeros((records.cells.shape[1], 2), np.float32)
    out = np.empty((len(pairs), 2 * SIDE_OMISSIONS), np.uint8)
    counted = weights.sum(axis=0) > 0.02
    sample, weights = sample[counted], np.ascontiguousarray(weights[:, counted])
    _walk(
        records.row[a[sample]],
        records.row[b[sample]],
        records.cells,
        records.tokens,
        lacking[sample],
        weights,
        counts,
        usual,
        out[:0],
    )
    own = np.zeros((2, len(pairs)), np.float32)
    _, in_pairs, in_sample = np.intersect1d(pairs, sample, assume_unique=True, return_indices=True)
    own[:, in_pairs] = weights[:, in_sample]
    _walk(
        records.row[a[pairs]],
        records.row[b[pairs]],
        records.cells,
        records.tokens,
        lacking[pairs],
        own,
        counts,
        usual,
        out,
    )
    return out
