"""Edit distance inside kernels, where a call into a string library is not possible."""

import numpy as np

from samewise.compiled import Array, Whole, step

LONGEST = 64


@step
def edit_distance(text: Array, a: int, a_length: Whole, b: int, b_length: Whole, masks: Array) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours between two spans of at most LONGEST characters.

    This is the bit-parallel algorithm of Hyyrö (2003). `masks` is 256 zeros before and after.
    """
    one = np.uint64(1)
    for at in range(a_length):
        masks[text[a + at]] |= one << np.uint64(at)
    up, down, diagonal, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    last, distance = one << np.uint64(a_length - 1), np.int64(a_length)
    for at in range(b_length):
        equal = masks[text[b + at]]
        swapped = ((~diagonal & equal) << one) & before
        diagonal = (((equal & up) + up) ^ up) | equal | down | swapped
        rises, falls = down | ~(diagonal | up), diagonal & up
        distance += np.int64(rises & last != 0) - np.int64(falls & last != 0)
        rises = rises << one | one
        up, down, before = falls << one | ~(diagonal | rises), rises & diagonal, equal
    for at in range(a_length):
        masks[text[a + at]] = 0
    return distance  # type: ignore[return-value]
