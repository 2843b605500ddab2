"""Cut text into tokens.

A token is a run of letters and digits, in lower case. Pieces of a code or number stay together (`KX-TG9333T`,
`212-555-0100`, `n.v.`), and each ideograph stands alone, as those scripts put no spaces between words. Every character
is stored as one byte, so that an edit costs the same in any script.
"""

import numpy as np

from samewise.compiled import Array, kernel, step

TOKEN = np.dtype([("hash", "u4"), ("at", "u4"), ("length", "u1"), ("bits", "u1"), ("form", "u1"), ("repeat", "u1")])
"""`at` points into the text. `bits` is the rarity in eighths of a bit. `repeat` marks a token seen earlier in its record."""
CELL = np.dtype([("hash", "u4"), ("first", "u4"), ("length", "u2"), ("count", "u1"), ("bits", "u1")])
"""One field of one record: `count` tokens from `first`. The hash ignores token bounds, and is 0 for a missing value."""
EIGHTHS = 8

WORD, NUMBER, CODE = 1, 2, 3
"""The forms of a token: letters, digits, or both."""
END_OF_CELL = 0x1F
LONGEST_TOKEN = 64

_GAP, _JOINT, _SILENT, _WIDE = 0, 4, 8, 16
_CLASS = np.zeros(256, np.uint8)
_CLASS[list(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")] = WORD
_CLASS[list(b"0123456789")] = NUMBER
_CLASS[list(b"-./")] = _JOINT
_CLASS[list(b"'`")] = _SILENT
_CLASS[128:] = _WIDE | WORD
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_SEED, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)


@step
def absorb(state: np.uint64, value: int) -> np.uint64:
    """Add a value to a hash."""
    state = (state ^ np.uint64(value)) * _PRIME
    return state ^ (state >> np.uint64(32))


@kernel
def survey(raw: Array, starts: Array, hashes: Array, most_tokens: Array) -> None:
    """For each record, a hash that ignores case, and a number of tokens that it cannot exceed."""
    for record in range(len(hashes)):
        state, tokens, before = _SEED, 0, 0
        for byte in raw[starts[record] : starts[record + 1]]:
            state = (state ^ np.uint64(_LOWER[byte])) * _PRIME
            now = _CLASS[byte] & (CODE | _WIDE)
            tokens += ((now != 0) & ((before == 0) | (before >= _WIDE))) | (byte >= 0xC0)
            before = now
        hashes[record] = absorb(absorb(state, 0), 0)
        most_tokens[record] = tokens + (starts[record + 1] - starts[record]) // LONGEST_TOKEN


@step
def _joins(raw: Array, at: int, form: int, length: int) -> bool:
    """Whether the piece after the joint at `at` continues a token whose last piece has this form and length."""
    next_form, end = 0, at + 1
    while WORD <= _CLASS[raw[end]] <= CODE:
        next_form |= _CLASS[raw[end]]
        end += 1
    next_length = end - at - 1
    if form & NUMBER:
        return bool(next_form & NUMBER) or 0 < next_length <= 3
    if next_form & NUMBER:
        return length <= 3
    return length == 1 and next_length == 1 and bool(raw[at] == ord("."))


@step
def _wide_character(raw: Array, at: int) -> tuple[int, int]:
    """The code point of the UTF-8 sequence at `at`, and the position after it."""
    size = 2 + (raw[at] >= 0xE0) + (raw[at] >= 0xF0)
    point = raw[at] & (0x7F >> size)
    for more in range(1, size):
        point = point << 6 | raw[at + more] & 0x3F
    return point, at + size


@step
def _read_token(raw: Array, at: int, text: Array, out: int) -> tuple[int, int, int, np.uint64]:
    """Copy the token that starts at `at` to `text[out:]`. Gives the next position, its length, form and hash."""
    length, form, piece_form, piece_start, state = 0, 0, 0, 0, _SEED
    while raw[at] == ord("0") and _CLASS[raw[at + 1]] == NUMBER:  # spreadsheets drop leading zeros, so we do too
        at += 1
    while length < LONGEST_TOKEN:
        byte = raw[at]
        kind = _CLASS[byte]
        if WORD <= kind <= CODE:
            symbol = _LOWER[byte]
            text[out + length] = symbol
            state = (state ^ np.uint64(symbol)) * _PRIME
            piece_form |= kind
            length += 1
            at += 1
        elif kind >= _WIDE:
            point, after = _wide_character(raw, at)
            alone = 0x3400 <= point < 0xA000 or point >= 0x20000
            if alone and length:
                break
            text[out + length] = 128 | (point + (point >> 7) * 37) & 127
            state = (state ^ np.uint64(point)) * _PRIME
            piece_form |= WORD
            length += 1
            at = after
            if alone:
                break
        elif kind == _SILENT:
            at += 1
        elif kind == _JOINT and _joins(raw, at, piece_form, length - piece_start):
            form, piece_form, piece_start = form | piece_form, 0, length
            at += 1
        else:
            break
    return at, length, form | piece_form, absorb(state, 0)


@kernel
def tokenise(
    raw: Array, starts: Array, text_at: Array, token_at: Array, limit: int, text: Array, tokens: Array, cells: Array
) -> None:
    """Fill `cells` and their tokens from the records at `starts`, keeping the first `limit` tokens of each cell."""
    for record in range(len(cells)):
        at, out, slot = starts[record], text_at[record], token_at[record]
        for field in range(cells.shape[1]):
            first, start, state = slot, out, _SEED
            while raw[at] != END_OF_CELL:
                if not _CLASS[raw[at]] & CODE:
                    at += 1
                    continue
                at, length, form, token_state = _read_token(raw, at, text, out)
                for symbol in text[out : out + length]:
                    state = (state ^ np.uint64(symbol)) * _PRIME
                if length == 1 and text[out] >= 128:  # one byte cannot tell thousands of ideographs apart
                    state ^= token_state
                if slot - first < limit:
                    token = tokens[slot]
                    token.hash, token.at, token.length, token.form = np.uint32(token_state), out, length, form
                    repeat = False
                    for earlier in range(token_at[record], slot):
                        repeat |= tokens[earlier].hash == token.hash
                    token.repeat = repeat
                    slot += 1
                    out += length
            at += 1
            cell = cells[record, field]
            cell.first, cell.count, cell.length = first, slot - first, out - start
            cell.hash = max(np.uint32(absorb(state, 0)), np.uint32(1)) if slot > first else np.uint32(0)
