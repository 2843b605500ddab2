"""Column operations that kinds share. They touch as few cells as they can."""

from collections.abc import Callable, Mapping

import polars as pl

Rewrite = Callable[[pl.Series], pl.Series]


def rewrite(values: pl.Series, where: pl.Series | str, change: Rewrite) -> pl.Series:
    """Apply `change` to the cells that a mask marks or a regular expression is found in. `values` is not altered."""
    rows = (values.str.contains(where) if isinstance(where, str) else where).arg_true()
    if rows.is_empty():
        return values
    if len(rows) == len(values):
        return change(values)
    return values.clone().scatter(rows, change(values.gather(rows)))


def blank(values: pl.Series, where: pl.Series | str) -> pl.Series:
    """Make some cells missing."""
    return rewrite(values, where, lambda cells: cells.clear(len(cells)))


def per_distinct(values: pl.Series, change: Rewrite) -> pl.Series:
    """Apply a costly `change` once to each distinct value."""
    distinct = values.drop_nulls().unique()
    if distinct.is_empty():
        return values
    return values.replace_strict(distinct, change(distinct), default=None, return_dtype=pl.String)


def unless_emptied(changed: pl.Series, values: pl.Series) -> pl.Series:
    """The changed cells, but the old ones where nothing is left."""
    return changed.zip_with((changed != "").fill_null(False), values)


def plain_words(values: pl.Series) -> pl.Series:
    """Lower-case words with single spaces between them and no ASCII punctuation."""
    return (
        values.str.to_lowercase()
        .str.replace_all("'", "", literal=True)
        .str.replace_all(r"[ -/:-@\[-`{-~]{2,}|[!-/:-@\[-`{-~]", " ")
        .str.strip_chars()
    )


def replace_words(values: pl.Series, replacements: Mapping[str, str]) -> pl.Series:
    """Replace whole words and phrases, the longest first, in text whose words have single spaces between them."""
    # With every space doubled, each word has a space of its own on both sides, so neighbours can both be replaced.
    longest_first = sorted(replacements, key=len, reverse=True)
    old = [f" {phrase.replace(' ', '  ')} " for phrase in longest_first]
    new = [f" {replacements[phrase]} " if replacements[phrase] else "" for phrase in longest_first]
    spaced = " " + values.str.replace_all(" ", "  ", literal=True) + " "
    return spaced.str.replace_many(old, new, leftmost=True).str.replace_all("  ", " ", literal=True).str.strip_chars()


def drop_float_tail(values: pl.Series) -> pl.Series:
    """Undo what a spreadsheet does to digit strings: `2134.0` becomes `2134`."""
    return rewrite(values, values.str.ends_with(".0"), lambda cells: cells.str.replace(r"^(\+?[0-9]+)\.0$", "$1"))
