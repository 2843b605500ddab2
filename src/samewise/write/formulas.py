"""Keep a spreadsheet from running a cell as a formula."""

import polars as pl

# After "+", "-" or "@", only a call, a link to another program, or arithmetic does anything. Negative numbers, phones,
# handles and dashed text have none of those, and an apostrophe would damage them for every other reader.
_FORMULA = r"(?s)^\s*(?:=.|[-+@](?:.*(?:[\pL_][\w.]*\(|\|.*!)|[\w$.]*[^\WeE]\s*[+*^&=]|[\w$.]+\s*[*^&=]))"


def defuse(column: pl.Series) -> tuple[pl.Series, int]:
    """The texts with an apostrophe before each formula, and how many those were."""
    formulas = column.str.contains(_FORMULA).fill_null(False)
    count = int(formulas.sum())
    return (("'" + column).zip_with(formulas, column).alias(column.name) if count else column), count
