"""Find each record's nearest neighbours by walking its blocks, smallest first, until a budget is spent."""

import numpy as np

from samewise.candidates.index import PLACE_BITS
from samewise.compiled import Array, kernel, step

MOST_NEIGHBOURS = 64
_CLOSE_TO_BEST = 0.25
"""Beyond its quota, a record keeps the neighbours that score this share of its best: it may have many duplicates."""
_CLOSE = 0.2


@step
def _first_at_least(members: Array, start: int, end: int, record: int) -> int:
    while start < end:
        middle = (start + end) >> 1
        if members[middle] < record:
            start = middle + 1
        else:
            end = middle
    return start


@kernel
def nearest(
    first: int,
    last: int,
    members: Array,
    memberships: Array,
    starts: Array,
    norms: Array,
    weight_of_size: Array,
    barred: tuple[int, int],
    visits: int,
    quota: int,
    strict: bool,
    sums: Array,
    touched: Array,
    best: Array,
    pairs: Array,
) -> int:
    """Write the pairs of records `first` to `last` with their neighbours, as `low << 32 | high`, and return their number.

    Records in the range `barred` are no neighbours. If `strict`, a neighbour must share two keys or a telling one.
    `sums` holds a weight and a count of keys for every record, and is all zero before and after.
    """
    found = 0
    for record in range(first, last):
        blocks = memberships[starts[record] : starts[record + 1]]
        total = 0
        for block in blocks:
            total += block >> PLACE_BITS + 1
        if total > visits:
            for at in range(1, len(blocks)):
                block = blocks[at]
                while at > 0 and blocks[at - 1] > block:
                    blocks[at] = blocks[at - 1]
                    at -= 1
                blocks[at] = block
        left, seen = visits, 0
        for block in blocks:
            start, size = block & (1 << PLACE_BITS) - 1, block >> PLACE_BITS + 1
            gap_start = gap_end = start + size
            if barred[1] > 0:
                gap_start = _first_at_least(members, start, start + size, barred[0])
                gap_end = _first_at_least(members, gap_start, start + size, barred[1])
            open_size, skip, keys = size - (gap_end - gap_start), 0, 1 + (block >> PLACE_BITS & 1)
            if open_size > left:
                # Too large to walk: take a window that moves with the record, so that the block still hangs together.
                if strict and seen > 1:
                    break
                place = _first_at_least(members, start, start + size, record)
                if barred[1] > 0:
                    place = start + (place - gap_start) * open_size // (gap_end - gap_start)
                skip, open_size = max(0, min(place - start - left // 2, open_size - left)), left
            weight = weight_of_size[size]
            for at in range(start + skip, start + skip + open_size):
                other = members[at if at < gap_start else at + gap_end - gap_start]
                touched[seen] = other
                seen += sums[other, 1] == 0
                sums[other, 0] += weight
                sums[other, 1] += keys
            left -= open_size
            if left <= 0:
                break
        kept = 0
        for other in touched[:seen]:
            weight, keys = sums[other, 0], sums[other, 1]
            sums[other, 0] = sums[other, 1] = 0
            if other == record or (strict and keys < 2):
                continue
            rank = np.int64(weight / (norms[record] * norms[other]) * (1 << 24)) << 32 | other
            place = min(kept, MOST_NEIGHBOURS)
            while place > 0 and best[place - 1] < rank:
                best[place] = best[place - 1]
                place -= 1
            best[place] = rank
            kept += 1
        for place in range(min(kept, MOST_NEIGHBOURS)):
            if place >= quota and best[place] >> 32 < max(_CLOSE_TO_BEST * (best[0] >> 32), _CLOSE * (1 << 24)):
                break
            other = best[place] & 0xFFFFFFFF
            pairs[found] = min(record, other) << 32 | max(record, other)
            found += 1
    return found
