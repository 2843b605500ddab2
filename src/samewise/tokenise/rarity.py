"""Count how many records hold each token, value and trigram, so that rare ones can weigh more.

Counts live in tables indexed by hash. A collision only makes something look a little more common than it is.
"""

import numpy as np

from samewise.compiled import Array, Workers, kernel, step
from samewise.tokenise.splitting import EIGHTHS, absorb

GRAM_SLOTS = 1 << 14
GRAM_SPAN = 200
"""Trigrams are taken from this many characters at the start of each value."""


@step
def gram_slot(text: Array, at: int) -> np.uint32:
    """Where the trigram that starts at `at` is counted."""
    packed = np.uint32(text[at]) | np.uint32(text[at + 1]) << 8 | np.uint32(text[at + 2]) << 16
    return np.uint32(np.uint32(packed * 0x9E3779B1) >> np.uint32(18))


@kernel
def _rate_tokens(cells: Array, tokens: Array, counts: Array, bits_of_count: Array) -> None:
    mask, top = len(counts) - 1, len(bits_of_count) - 1
    for counting in (True, False):
        for record in range(len(cells)):
            last = cells[record, -1]
            for at in range(cells[record, 0].first, last.first + last.count):
                token = tokens[at]
                if counting:
                    counts[token.hash & mask] += 1 - token.repeat
                else:
                    token.bits = bits_of_count[min(counts[token.hash & mask], top)]


@kernel
def _rate_cells(cells: Array, counts: Array, bits_of_count: Array) -> None:
    mask, top = len(counts) - 1, len(bits_of_count) - 1
    for counting in (True, False):
        for record in range(len(cells)):
            for field in range(cells.shape[1]):
                cell = cells[record, field]
                slot = np.int64(absorb(np.uint64(cell.hash), field << 32) >> np.uint64(8)) & mask
                if counting:
                    counts[slot] += cell.hash != 0
                else:
                    cell.bits = bits_of_count[min(counts[slot], top)]


@kernel
def _count_grams(cells: Array, tokens: Array, text: Array, counts: Array, last_seen: Array) -> None:
    for record in range(len(cells)):
        for cell in cells[record]:
            for offset in range(min(cell.length, GRAM_SPAN) - 2):
                slot = gram_slot(text, tokens[cell.first].at + offset)
                counts[slot] += last_seen[slot] != record
                last_seen[slot] = record


def most_bits(records: int) -> float:
    """The rarity of something that one record holds. Small tables are padded: in them, being rare proves little."""
    return float(np.log2(records + 24))


def rate(cells: Array, tokens: Array, text: Array, workers: Workers) -> Array:
    """Fill in the `bits` of the cells and tokens, and return the squared rarity of each trigram slot."""
    records = len(cells)
    bits = most_bits(records) - np.log2(np.maximum(np.arange(records + 1), 1))
    bits_of_count = np.rint(np.minimum(bits * EIGHTHS, 255)).astype(np.uint8)

    def table(items: int) -> Array:
        return np.zeros(1 << max(min(items * 64, 1 << 22), items // 4, 1).bit_length(), np.uint32)

    jobs = [
        lambda: _rate_tokens(cells, tokens, table(len(tokens)), bits_of_count),
        lambda: _rate_cells(cells, table(cells.size), bits_of_count),
    ]
    workers.each(lambda job: job(), jobs)  # type: ignore[no-untyped-call]
    sample = np.ascontiguousarray(cells[:: 1 + records // 20_000])
    counts = np.zeros(GRAM_SLOTS, np.int32)
    _count_grams(sample, tokens, text, counts, np.full(GRAM_SLOTS, -1, np.int32))
    weights: Array = np.square(np.log2((len(sample) + 24) / np.maximum(counts, 1)), dtype=np.float32)
    return weights
