"""Find for each token of two records its best partner in the other, in the same field and in any field."""

import numpy as np

from samewise.compare.edits import edit_distance
from samewise.compiled import Array, bit_count, step
from samewise.tokenise.splitting import CODE, NUMBER, WORD

ALIGNED = np.dtype(
    [
        ("hash", "u4"),
        ("at", "i8"),
        ("length", "i4"),
        ("field", "i4"),
        ("form", "i4"),
        ("bits", "f4"),
        ("weight", "f4"),
        ("own", "f4"),
        ("anywhere", "f4"),
        ("letters", "u8"),
        ("near_miss", "?"),
    ],
    align=True,
)
"""A token under comparison. `own` and `anywhere` are its best similarities, 0 to 1. `weight` is what it counts for in
measures of the whole record. `near_miss` marks a number or code that a token of the other record almost equals."""

SHORT_FORM = 0.5
"""The least similarity of a word and its initial or abbreviation."""
_USUAL_TOKENS = 14
"""The tokens of a longer value count for less, so that a description cannot drown a title."""
_SPELLED = 28
"""Past this many tokens of a value, only exact partners are sought."""


@step
def damping(tokens: int) -> float:
    """What each token counts for in a value of this many."""
    return 1.0 if tokens <= _USUAL_TOKENS else np.sqrt(_USUAL_TOKENS / tokens) * 0.7


@step
def load(cells: Array, other_cells: Array, tokens: Array, text: Array, field_weights: Array, side: Array) -> int:
    """Lay out one record's tokens in `side`, and return their number. Those of an equal value are matched already."""
    count = 0
    for field in range(len(cells)):
        cell = cells[field]
        equal, weight = cell.hash == other_cells[field].hash, field_weights[field] * damping(cell.count)
        for at in range(cell.first, cell.first + cell.count):
            token, aligned = tokens[at], side[count]
            aligned.hash, aligned.at, aligned.length, aligned.form = token.hash, token.at, token.length, token.form
            aligned.field, aligned.bits, aligned.weight = field, token.bits * 0.125, weight * (1 - token.repeat)
            aligned.own = aligned.anywhere = np.float32(equal)
            aligned.near_miss, letters = False, np.uint64(0)
            if not equal and at < cell.first + _SPELLED:
                for symbol in text[token.at : token.at + token.length]:
                    letters |= np.uint64(1) << np.uint64(symbol + (symbol >> 6 == 0) * 16 & 63)
            aligned.letters = letters
            count += 1
    return count


@step
def _same(text: Array, a: int, b: int, length: int) -> bool:
    at = 0
    while at < length and text[a + at] == text[b + at]:
        at += 1
    return at == length


@step
def _credit(token: np.void, similarity: float, same_field: bool) -> None:
    token["anywhere"] = max(token["anywhere"], similarity)
    if same_field:
        token["own"] = max(token["own"], similarity)


@step
def _joined(text: Array, whole: np.void, parts: Array, first: int) -> bool:
    """Credit a token that is several tokens of the other record written together, starting at `first`."""
    last, length = first, parts[first].length
    while length < whole["length"] and last + 1 < len(parts):
        last += 1
        length += parts[last].length
    if length != whole["length"] or not _same(text, whole["at"], parts[first].at, length):
        return False
    same_field = whole["field"] == parts[first].field
    _credit(whole, 1.0, same_field)
    for at in range(first, last + 1):
        _credit(parts[at], 1.0, same_field)
    return True


@step
def _similarity(text: Array, short: np.void, long: np.void, same_field: bool, masks: Array) -> float:
    """How alike two unequal tokens are. Numbers and codes that merely look alike are marked as near misses."""
    size, long_size, form = short["length"], long["length"], short["form"] | long["form"]
    stray = bit_count(short["letters"] & ~long["letters"])
    if stray == 0 and size < long_size:
        starts = _same(text, short["at"], long["at"], size)
        if form == WORD and starts and (same_field or size >= 3):
            return max(SHORT_FORM + 0.4 * (size - 1) / long_size, 1 - (long_size - size) / long_size)  # type: ignore[no-any-return]
        if size >= 4 and (starts or _same(text, short["at"], long["at"] + long_size - size, size)):
            return 0.4 + 0.5 * size / long_size  # type: ignore[no-any-return]
        if starts and short["form"] == NUMBER and long["form"] == CODE and text[long["at"] + size] > ord("9"):
            return 0.8  # a number with and without its unit
    allowed = (long_size + 1) // 3 if same_field else long_size // 4
    if size < 3 or long_size - size > allowed or stray > allowed:
        return 0.0
    distance = edit_distance(text, short["at"], size, long["at"], long_size, masks)
    if distance > allowed:
        return 0.0
    if short["form"] & long["form"] & NUMBER:
        short["near_miss"] = long["near_miss"] = True
        return 0.6 - 0.6 * distance / long_size  # type: ignore[no-any-return]
    return 1 - distance / long_size  # type: ignore[no-any-return]


@step
def align(a: Array, b: Array, text: Array, masks: Array, scratch: Array) -> None:
    """Fill in the similarities of the tokens of two loaded records."""
    hashes, open_tokens, open_count = scratch[0, : len(b)], scratch[1], 0
    for other in range(len(b)):
        hashes[other] = b[other].hash
    for one in range(len(a)):
        wanted, partners = a[one].hash, np.uint32(0)
        for other in range(len(hashes)):  # this loop vectorises; the next one does not
            partners += np.uint32(hashes[other] == wanted)
        other = 0
        while partners:
            if hashes[other] == wanted:
                same_field, partners = a[one].field == b[other].field, partners - np.uint32(1)
                _credit(a[one], 1.0, same_field)
                _credit(b[other], 1.0, same_field)
            other += 1
    for other in range(len(b)):
        open_tokens[open_count] = other
        open_count += b[other].own < 1 and b[other].letters != 0
    for one in range(len(a)):
        mine = a[one]
        if mine.own == 1 or not mine.letters:
            continue
        for other in open_tokens[:open_count]:
            theirs = b[other]
            same_field = mine.field == theirs.field
            if mine.hash == theirs.hash or (not same_field and max(mine.anywhere, theirs.anywhere) == 1):
                continue
            shorter = mine.length <= theirs.length
            short, long = (mine, theirs) if shorter else (theirs, mine)
            stray = short.letters & ~long.letters
            if stray == 0:
                if short.length < long.length and _joined(text, long, a if shorter else b, one if shorter else other):
                    continue
            elif bit_count(stray) * 3 > long.length + 1:
                continue
            similarity = _similarity(text, short, long, same_field, masks)
            _credit(mine, similarity, same_field)
            _credit(theirs, similarity, same_field)
