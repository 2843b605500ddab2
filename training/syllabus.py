"""The tasks that the prior learns from."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.cases import LEAN, Case, prepare
from training.public import load
from training.task import Task
from training.variants import reshape, reword, vary
from training.worlds import generate

PUBLIC = {
    "abt-buy": 50,
    "amazon-google": 12,  # its truth misses many real matches
    "chicago-childcare": 50,
    "dblp-acm": 30,
    "dblp-scholar": 50,
    "febrl3": 12,
    "febrl4": 12,
    "musicbrainz-20k": 40,
    "splink-fake-1000": 12,
    "splink-historical-50k": 50,
}
"""How many variants are taken from each public set whose licence allows it. The synthetic ones get few."""
GENERATED = {"any": 900, "small": 450, "list": 150, "large": 18, "crowded": 150}

FOLDS = {
    "one": ("abt-buy", "amazon-google", "walmart-amazon", "febrl", "chicago", "fodors", "census", "people"),
    "two": ("dblp", "cora", "splink", "musicbrainz", "titles", "companies"),
}
"""The starts of the names of the sets, sister sets included, that each held-out prior never sees and is scored on."""


class Lesson(NamedTuple):
    """One task: a public set's name or a key of GENERATED, and a seed."""

    origin: str
    seed: int


def lessons() -> Iterator[Lesson]:
    for number, (origin, count) in enumerate((GENERATED | PUBLIC).items()):
        yield from (Lesson(origin, 10_000 * number + seed) for seed in range(count))


@cache
def _public(folder: Path) -> Task:
    return load(folder)


def _generated(origin: str, seed: int) -> Task:
    rng = np.random.default_rng(seed)
    if origin == "small":
        return generate(seed, rows=int(4 * 75 ** rng.random()), match_rate=rng.uniform(0.05, 0.8) if seed % 2 else None)
    if origin == "list":  # names looked up in a list that holds most of them
        task = generate(
            seed, domain=("names", "names", "companies")[seed % 3], match_rate=min(1, rng.uniform(0.5, 1.4))
        )
        return reword(task, rng) if task.link and seed % 4 else task
    if origin == "crowded":  # most records have duplicates, and often all their values are in one column
        task = generate(seed, rows=int(rng.uniform(300, 2500)), match_rate=min(1, rng.uniform(0.6, 1.3)))
        return reshape(reword(task, rng) if seed % 3 == 0 else task, rng, joined=0.6)
    if origin == "large":
        return generate(seed, rows=(30_000, 30_000, 100_000)[seed % 3], domain="people" if seed % 2 else None)
    return reshape(generate(seed), rng, joined=0.7) if seed % 7 == 0 else generate(seed)


def case_of(lesson: Lesson, data: Path) -> Case:
    """Make a lesson's task, and compare its candidates."""
    origin, seed = lesson
    task = vary(_public(data / origin), seed) if origin in PUBLIC else _generated(origin, seed)
    return prepare(task, LEAN if origin == "large" or (origin != "small" and seed % 6 == 5) else None)
