"""What `dedupe` and `link` return."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from samewise.outputs import Output
from samewise.read import Input
from samewise.resolution import Resolution
from samewise.settings import Settings
from samewise.summary import describe, where_next
from samewise.write.run import chosen_outputs, write_run
from samewise.write.tables import clusters_table, pairs_table


class Result:
    """The entities of a run. Its tables are Polars tables, built when first asked for. Print it for a summary."""

    def __init__(self, inputs: Sequence[Input], resolution: Resolution, *, command: str) -> None:
        self._inputs = inputs
        self._resolution = resolution
        self._command = command
        self._written: list[str] = []

    @cached_property
    def clusters(self) -> pl.DataFrame:
        """`source, id, entity_id, confidence`: one row for every record, in the order of the inputs."""
        return clusters_table(self._inputs, self._resolution)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """`a_source, a_id, b_source, b_id, match_probability, decision`, from a probability of 0.05."""
        return pairs_table(self._inputs, self._resolution)

    @property
    def settings(self) -> Settings:
        """The choices that the run made, which `config=` takes back."""
        return self._resolution.settings

    def write(self, folder: str | os.PathLike[str], *, only: str | Collection[str] = Output.ALL) -> None:
        """Write the run folder, whole or not at all. `only` picks results by name, as `--write` does."""
        path, outputs = Path(folder).expanduser(), chosen_outputs(only)
        notes = write_run(path, self._inputs, self._resolution, outputs, command=self._command)
        self._written = where_next(path, outputs, notes)

    def __repr__(self) -> str:
        return "\n".join([*describe(self._inputs, self._resolution), *self._written])
