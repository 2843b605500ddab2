"""Group records by key into blocks, and list each record's blocks."""

from dataclasses import dataclass

import numpy as np

from samewise.candidates.keys import PAIRED, file_records, most_entries
from samewise.compiled import Array, Workers, kernel
from samewise.tokenise import Records
from samewise.tokenise.rarity import most_bits
from samewise.tokenise.splitting import EIGHTHS

_BATCH = 20_000
MOST_MEMBERS = (1 << 27) - 1
PLACE_BITS = 36
"""A membership packs, from the top, the block's size, whether its key is telling, and where its members start."""


@dataclass(frozen=True)
class Index:
    """The blocks of two or more records."""

    members: Array
    """The records of each block, in order."""
    memberships: Array
    starts: Array
    """Where each record's memberships start."""
    norms: Array
    """For each record, the root of the summed weights of all its keys."""


@kernel
def _collect_blocks(
    entries: Array, record_bits: int, weight_of_size: Array, members: Array, blocks: Array, tallies: Array
) -> tuple[int, int]:
    """Find the blocks in sorted entries, and tally each record's blocks and key weights. Returns the lengths filled."""
    shift, mask = np.uint64(record_bits), np.uint64((1 << record_bits) - 1)
    at = filled = found = 0
    while at < len(entries):
        key, start = entries[at] >> shift, filled
        members[filled] = entries[at] & mask
        filled, at = filled + 1, at + 1
        while at < len(entries) and entries[at] >> shift == key:
            members[filled] = entries[at] & mask
            filled += entries[at] != entries[at - 1]
            at += 1
        size = min(filled - start, MOST_MEMBERS)
        if size == 1:
            filled = start
            continue
        blocks[found] = (size << 1 | np.int64(key & np.uint64(1))) << PLACE_BITS | start
        found += 1
        for record in members[start : start + size]:
            tallies[record, 0] += 1
            tallies[record, 1] += weight_of_size[size]
    return filled, found


@kernel
def _list_memberships(blocks: Array, members: Array, offset: int, next_free: Array, memberships: Array) -> None:
    for block in blocks:
        start = block & (1 << PLACE_BITS) - 1
        for record in members[start : start + (block >> PLACE_BITS + 1)]:
            memberships[next_free[record]] = block + offset
            next_free[record] += 1


def key_weights(records: int) -> Array:
    """The weight of a key by the number of records that share it: its squared rarity, as in TF-IDF."""
    return np.square(most_bits(records) - np.log2(np.maximum(np.arange(records + 1), 1))).astype(np.float32)


def build_index(records: Records, largest_single: int, grams: bool, workers: Workers) -> Index:
    """Index the records. A token is a key by itself if at most `largest_single` records hold it."""
    count = len(records)
    record_bits, unique_bits = count.bit_length(), round(most_bits(count) * EIGHTHS)
    single_bits = unique_bits - round(np.log2(largest_single) * EIGHTHS)
    # Keys are split by their top bit, so that two threads can each sort and group a half.
    middle = np.uint64(1 << 63)

    def file(part: slice) -> tuple[Array, Array]:
        cells = records.cells[part]
        entries, rarest = np.empty(most_entries(cells, grams), np.uint64), np.empty(PAIRED + 1, np.int64)
        filed = file_records(
            cells,
            records.tokens,
            records.text,
            part.start,
            record_bits,
            unique_bits,
            single_bits,
            grams,
            rarest,
            entries,
        )
        low = entries[:filed] < middle
        return np.compress(low, entries[:filed]), np.compress(~low, entries[:filed])

    weight_of_size = key_weights(count)

    def group(parts: list[Array]) -> tuple[Array, Array, Array]:
        entries = np.concatenate(parts)
        parts.clear()
        entries.sort()
        members, blocks = np.empty(len(entries) + 1, np.int32), np.empty(len(entries) // 2, np.int64)
        tallies = np.zeros((count, 2), np.float32)
        filled, found = _collect_blocks(entries, record_bits, weight_of_size, members, blocks, tallies)
        return members[:filled], blocks[:found], tallies

    halves = workers.each(group, [list(half) for half in zip(*workers.batches(file, count, _BATCH), strict=True)])
    (low_members, low_blocks, low_tallies), (high_members, high_blocks, high_tallies) = halves
    tallies = low_tallies + high_tallies
    starts = np.concatenate([[0], np.cumsum(tallies[:, 0], dtype=np.int64)])
    memberships = np.empty(starts[-1], np.int64)
    workers.each(
        lambda half: _list_memberships(*half, memberships),
        [
            (low_blocks, low_members, 0, starts[:-1].copy()),
            (high_blocks, high_members, len(low_members), starts[:-1] + low_tallies[:, 0].astype(np.int64)),
        ],
    )
    return Index(np.concatenate([low_members, high_members]), memberships, starts, np.sqrt(tallies[:, 1] + 1))
