"""Sort a large array in pieces that fit the cache, without ever holding a second copy of it."""

from collections.abc import Sequence

import numpy as np

from samewise.compiled import Array


class Runs:
    """Sorted arrays that are read back as one sorted whole, a range of values at a time."""

    def __init__(self, runs: Sequence[Array], first_values: Array) -> None:
        """`first_values` has the value at which each range starts."""
        self._runs = runs
        self.cuts = np.array([np.append(run.searchsorted(first_values), len(run)) for run in runs])
        """Runs by the place at which each range starts, and then the run's length."""

    def __getitem__(self, number: int) -> Array:
        values = np.concatenate(
            [run[cut[number] : cut[number + 1]] for run, cut in zip(self._runs, self.cuts, strict=True)]
        )
        values.sort()
        return values
