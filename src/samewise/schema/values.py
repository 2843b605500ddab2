"""How alike the values of two columns are, whichever rows they stand in.

Each column is described by a few histograms. Two columns are compared by the Bhattacharyya coefficient, relative to
what two halves of one column reach: so a column of unique values is not expected to repeat in the other table, and a
table of three rows says little either way.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from samewise.schema.cells import Cells, Floats

Histograms = NDArray[np.float32]
"""Counts, by half of the rows, column and bin."""

_NOISE = 0.1  # coefficients below this are not told apart
_BINS = 64
_TRIGRAM_BINS = 8191


@dataclass(frozen=True)
class Profile:
    """What each column of a table holds."""

    sample: Cells
    filled: Floats
    numeric: Floats
    """The share of cells that start with a number."""
    variety: Floats
    """From 0 for a constant column to 1 for one that never repeats."""
    words: Histograms
    trigrams: Histograms
    shapes: Histograms
    """Of words: letters or digits, and how many."""
    lengths: Histograms
    magnitudes: Histograms
    """Of the number that a cell starts with."""


def describe(sample: Cells, word_bins: int) -> Profile:
    """Count the features of the typical rows."""
    cells, words = (frame.filter(pl.col("row") < sample.typical) for frame in (sample.cells, sample.words))

    def count(frame: pl.DataFrame, feature: pl.Expr, bins: int) -> Histograms:
        found = frame.select("row", "column", feature=feature).drop_nulls()
        return _histograms(found["row"], found["column"], found["feature"].to_numpy() % bins, sample.width, bins)

    size = pl.col("text").str.len_chars()
    shape = pl.when(pl.col("text") < ":").then(size.clip(0, 20)).otherwise(21 + size.log(2).cast(pl.UInt32))
    start = pl.col("raw").str.slice(0, 24).str.replace_all(",", "", literal=True)
    cells = cells.with_columns(number=start.str.extract(r"^\W{0,2}([0-9]+)").cast(pl.Float64))
    magnitude = (2 * (pl.col("number") + 1).log(2) + 3).clip(0, _BINS - 1).fill_null(0).cast(pl.UInt32)
    filled = np.bincount(cells["column"], minlength=sample.width)
    distinct = np.bincount(cells.unique(["column", "text"])["column"], minlength=sample.width)
    return Profile(
        sample=sample,
        filled=filled.astype(float),
        numeric=np.bincount(cells.drop_nulls("number")["column"], minlength=sample.width) / filled.clip(1),
        variety=np.log(distinct.clip(1)) / np.log(filled.clip(2)),
        words=count(words, pl.col("word"), word_bins),
        trigrams=_trigrams(cells, sample.width),
        shapes=count(words, shape, _BINS),
        lengths=_blur(count(cells, (3 * size.log(2)).cast(pl.UInt32), _BINS)),
        magnitudes=_blur(count(cells, magnitude, _BINS)),
    )


def overlap(a: Histograms, b: Histograms) -> Floats:
    """The Bhattacharyya coefficient of each pair of columns."""
    return np.asarray(_roots(a.sum(axis=0)) @ _roots(b.sum(axis=0)).T, dtype=float)


def resemblance(a: Histograms, b: Histograms) -> Floats:
    """1 where two columns are as alike as the halves of either, falling towards 0."""
    a, b = _roots(a), _roots(b)
    across = a.mean(axis=0) @ b.mean(axis=0).T
    within = np.sqrt(np.outer(np.vecdot(*a), np.vecdot(*b)))
    return np.asarray((across + _NOISE) / (within + _NOISE), dtype=float).clip(0, 1)


def self_overlap(counts: Histograms) -> Floats:
    """The Bhattacharyya coefficient of each column's two halves."""
    return np.asarray(np.vecdot(*_roots(counts)), dtype=float)


def _roots(counts: Histograms) -> Histograms:
    return np.asarray(np.sqrt(counts / counts.sum(axis=-1, keepdims=True).clip(1)))


def _histograms(row: ArrayLike, column: ArrayLike, feature: ArrayLike, width: int, bins: int) -> Histograms:
    slot = (np.asarray(row) % 2 * width + np.asarray(column)) * bins + np.asarray(feature, dtype=np.int64)
    return np.bincount(slot, minlength=2 * width * bins).astype(np.float32).reshape(2, width, bins)


def _trigrams(cells: pl.DataFrame, width: int) -> Histograms:
    """One trigram around each character of a word, so that the counts of joined columns add up."""
    text = np.frombuffer(f" {' '.join(cells['text'].to_list())} ".encode("utf-32-le"), dtype=np.uint32).astype(np.int64)
    at = np.flatnonzero(text != ord(" "))
    cell = np.repeat(np.arange(cells.height), cells["text"].str.len_chars().to_numpy() + 1)[at - 1]
    trigram = (text[at - 1] * 1_000_003 + text[at] * 10_007 + text[at + 1] * 101) % _TRIGRAM_BINS
    return _histograms(cells["row"].to_numpy()[cell], cells["column"].to_numpy()[cell], trigram, width, _TRIGRAM_BINS)


def _blur(counts: Histograms) -> Histograms:
    """Let neighbouring bins of an ordered scale overlap."""
    distance = np.subtract.outer(np.arange(_BINS), np.arange(_BINS))
    return counts @ np.maximum(1 - np.abs(distance) / 2, 0).astype(np.float32)
