"""Count how many records hold each token, value and trigram, so that rare ones can weigh more.

Counts live in tables indexed by hash. A collision only makes something look a little more common than it is.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from samewise.compiled import Array, Workers, kernel, prefetch, step
from samewise.tokenise.splitting import EIGHTHS

LOOK_AHEAD = 32
"""How many tokens ahead counts are fetched. The array of tokens must have this many to spare."""
GRAM_SLOTS = 1 << 14
GRAM_SPAN = 200
"""Trigrams are taken from this many characters at the start of each value."""


@step
def gram_slot(text: Array, at: int) -> np.uint32:
    """Where the trigram that starts at `at` is counted."""
    packed = np.uint32(text[at]) | np.uint32(text[at + 1]) << 8 | np.uint32(text[at + 2]) << 16
    return np.uint32(np.uint32(packed * 0x9E3779B1) >> np.uint32(18))


@kernel
def _rate_tokens(cells: Array, tokens: Array, rows: Array, counts: Array, bits_of_count: Array) -> None:
    """Count the tokens of `rows` if `bits_of_count` is empty, and otherwise give them their rarity."""
    mask, top = len(counts) - 1, len(bits_of_count) - 1
    for row in rows:
        last = cells[row, -1]
        for at in range(cells[row, 0].first, last.first + last.count):
            token = tokens[at]
            prefetch(counts, tokens[at + LOOK_AHEAD].hash & mask, 0)
            if top < 0:
                counts[token.hash & mask] += 1 - token.repeat
            else:
                token.bits = bits_of_count[min(counts[token.hash & mask], top)]


@step
def _cell_slot(cell: np.void, field: int, counts: Array) -> int:
    return (cell["hash"] + field * 0x9E3779B1) & len(counts) - 1  # type: ignore[no-any-return]


@kernel
def _rate_cells(cells: Array, rows: Array, counts: Array, bits_of_count: Array) -> None:
    """As `_rate_tokens`, for whole values. Each field's are counted apart."""
    top = len(bits_of_count) - 1
    for row in rows:
        for field in range(cells.shape[1]):
            cell = cells[row, field]
            prefetch(counts, _cell_slot(cells[min(row + 4, len(cells) - 1), field], field, counts), 0)
            if top < 0:
                counts[_cell_slot(cell, field, counts)] += cell.hash != 0
            else:
                cell.bits = bits_of_count[min(counts[_cell_slot(cell, field, counts)], top)]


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


def rate(cells: Array, tokens: Array, text: Array, rows: Array, workers: Workers) -> Array:
    """Fill in the `bits` of the cells and tokens of `rows`, and return the squared rarity of each trigram slot."""
    bits = most_bits(len(rows)) - np.log2(np.maximum(np.arange(len(rows) + 1), 1))
    bits_of_count = np.rint(np.minimum(bits * EIGHTHS, 255)).astype(np.uint8)
    slots = 1 << max(min(len(rows) * 4096, 1 << 21), 8 * len(rows), 1).bit_length()
    ascending = np.sort(rows)

    def count_and_rate(walk: Callable[[Array, Array, Array], None]) -> None:
        counts = np.zeros(slots, np.uint32)
        walk(ascending, counts, bits_of_count[:0])
        walk(ascending, counts, bits_of_count)

    workers.each(count_and_rate, [partial(_rate_tokens, cells, tokens), partial(_rate_cells, cells)])
    sample = cells[rows[:: 1 + len(rows) // 20_000]]
    counts = np.zeros(GRAM_SLOTS, np.int32)
    _count_grams(sample, tokens, text, counts, np.full(GRAM_SLOTS, -1, np.int32))
    weights: Array = np.square(np.log2((len(sample) + 24) / np.maximum(counts, 1)), dtype=np.float32)
    return weights
