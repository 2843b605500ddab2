"""Bring a task to the point where scoring starts, with the answer for each candidate."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from samewise.candidates import Effort
from samewise.compiled import Workers
from samewise.pipeline import gather_evidence
from samewise.profile import profile
from samewise.scoring.rounds import Scoring
from samewise.settings import Settings
from samewise.source import Source
from training.task import Task

LEAN = Effort(grams=False, visits=100, quota=10, strict=True)
"""The search that large tables get. Some small tasks get it too, so that the prior knows it."""


@dataclass(frozen=True)
class Case:
    """A task's candidates and their labels."""

    name: str
    scoring: Scoring
    entity: NDArray[np.int64]
    """For each input row."""
    labels: NDArray[np.bool_]


def sources_of(task: Task) -> list[Source]:
    """The task's tables, with their row numbers as ids."""
    return [Source(name, t, pl.int_range(t.height, eager=True).cast(pl.String), t) for name, t in task.tables.items()]


def prepare(task: Task, effort: Effort | None = None) -> Case:
    """Run the stages before scoring, as the product does."""
    sources = sources_of(task)
    scoring = gather_evidence(
        sources, profile(sources, Settings()), across=task.link, workers=Workers(1), effort=effort, triage=False
    )
    records = scoring.records
    entity = np.concatenate(list(task.entities.values()))
    # Equal rows are one record, and may be different entities: a record is labelled by one of its rows.
    first, last = entity[records.row], np.empty(len(records), np.int64)
    others = np.setdiff1d(np.arange(len(entity)), records.row)
    last[:] = first
    last[records.of_row[others]] = entity[others]
    labels = first[scoring.a] == last[scoring.b]
    return Case(task.name, scoring, entity, labels)
