"""Split a name from the numbers that tell it from its siblings: Fund II, Rocky 3, 16GB."""

import numpy as np
import polars as pl

from samewise.kinds.cells import replace_words
from samewise.kinds.traits import Keys, keys

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_ARABIC = {numeral: str(number) for number, numeral in enumerate(_ROMAN.split(), 1)}
NUMBERED = r"[0-9]| [IVXivx]{1,5}(?:$|[ ,.:)])"
"""Found in every value that may hold a number."""


def numbering(words: pl.Series) -> Keys:
    """Two traits of `plain_words`: the letters, and the numbers in order, whether Roman or Arabic."""
    words = replace_words(words, _ARABIC)
    letters = words.str.replace_all(r"[0-9 ]+", "")
    numbers = words.str.replace_all(r"[^0-9]+0*|^0+", " ").str.replace_all("  ", " ", literal=True).str.strip_chars()
    return np.column_stack([keys(letters), keys(numbers)])
