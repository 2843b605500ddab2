"""Group records by key into blocks, and list each record's blocks. Sorting does all the moving of data."""

from dataclasses import dataclass

import numpy as np

from samewise.candidates.keys import PAIRED, file_records, most_entries
from samewise.candidates.runs import Runs
from samewise.compiled import Array, Workers, kernel
from samewise.errors import SamewiseError
from samewise.tokenise import Records
from samewise.tokenise.rarity import most_bits
from samewise.tokenise.records import RECORD_BITS
from samewise.tokenise.splitting import EIGHTHS

TELLING, SIZE_CLASS, RECORD = 30, 31, 37
"""A membership packs, from the top: a record, its block's size class, a flag for a telling key, and the block's place.
These are the bits at which the first three start."""
PLACE = (1 << TELLING) - 1
_CLASSES, _CLASSES_PER_DOUBLING = 64, 3
_BATCH = 10_000
_PARTITION = 400_000
"""Entries that are sorted together. A few megabytes stay in the cache and reuse memory."""


@dataclass(frozen=True)
class Index:
    """The blocks of two or more records."""

    members: Array
    """For each block, its size and then its records in order."""
    memberships: list[Array]
    """Sorted runs. Merging them brings each record's blocks together, the smallest first."""
    weights: Array
    """Of a key, by the size class of its block: its squared rarity, as in TF-IDF."""
    norms: Array
    """For each record, the root of the summed weights of its blocks."""


@kernel
def _collect_blocks(entries: Array, members: Array, memberships: Array) -> int:
    """Find the blocks in sorted entries, and return the number of memberships."""
    shift, mask = np.uint64(RECORD_BITS), np.uint64((1 << RECORD_BITS) - 1)
    at = filled = listed = 0
    while at < len(entries):
        key, end = entries[at] >> shift, filled + 2
        members[filled + 1] = entries[at] & mask
        at += 1
        while at < len(entries) and entries[at] >> shift == key:
            members[end] = entries[at] & mask
            end += entries[at] != entries[at - 1]
            at += 1
        size = members[filled] = end - filled - 1
        if size > 1:
            size_class = min(int(np.log2(np.float32(size)) * _CLASSES_PER_DOUBLING + 0.5), _CLASSES - 1)
            block = size_class << SIZE_CLASS | np.int64(key & np.uint64(1)) << TELLING | filled
            for member in range(filled + 1, end):
                memberships[listed] = np.int64(members[member]) << RECORD | block
                listed += 1
            filled = end
    return listed


@kernel
def _sum_weights(memberships: Array, weights: Array, sums: Array) -> None:
    for membership in memberships:
        sums[membership >> RECORD] += weights[membership >> SIZE_CLASS & _CLASSES - 1]


def _sorted_entries(records: Records, largest_single: int, grams: bool, workers: Workers) -> list[Array]:
    unique_bits, rows = round(most_bits(len(records)) * EIGHTHS), np.sort(records.row)
    single_bits = unique_bits - round(np.log2(largest_single) * EIGHTHS)

    def file(part: slice) -> Array:
        entries, rarest = (
            np.empty(most_entries(records.cells, rows[part], grams), np.uint64),
            np.empty(PAIRED + 1, np.int64),
        )
        filed = file_records(
            records.cells,
            records.tokens,
            records.text,
            rows[part],
            records.of_row,
            unique_bits,
            single_bits,
            grams,
            rarest,
            entries,
        )
        return np.sort(entries[:filed])

    return workers.batches(file, len(rows), _BATCH)


def build_index(records: Records, largest_single: int, grams: bool, workers: Workers) -> Index:
    """Index the records. A token is a key by itself if at most `largest_single` records hold it."""
    batches = _sorted_entries(records, largest_single, grams, workers)
    partitions = 1 << (sum(map(len, batches)) // _PARTITION).bit_length()
    entries = Runs(batches, np.array([number * 2**64 // partitions for number in range(partitions)], np.uint64))
    # A block takes a place for each of its two or more entries, and one for its size.
    places = entries.cuts.sum(axis=0) * 3 // 2 + 2 * np.arange(partitions + 1)
    if places[-1] > PLACE:
        raise SamewiseError(
            f"{len(records):,} records of this length are too many to search at once. "
            "Exclude long columns, or split the table."
        )
    members = np.empty(places[-1], np.int32)

    def group(number: int) -> Array:
        some = entries[number]
        listed = np.empty(len(some), np.int64)
        found: Array = listed[: _collect_blocks(some, members[places[number] :], listed)] + places[number]
        found.sort()
        return found

    memberships = workers.each(group, range(partitions))
    weights = np.square(
        np.maximum(most_bits(len(records)) - np.arange(_CLASSES) / _CLASSES_PER_DOUBLING, 0.1), dtype=np.float32
    )
    sums = np.ones(len(records), np.float32)
    for run in memberships:
        _sum_weights(run, weights, sums)
    return Index(members, memberships, weights, np.sqrt(sums))
