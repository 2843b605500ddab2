"""A matching problem together with its answer."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Task:
    """Tables of String columns (null for missing, no id column) and the entity of each of their rows.

    Partner columns have the same header in every table, but a table may lack some columns. `link` says that matches
    are sought across the tables; otherwise there is one table to deduplicate.
    """

    name: str
    tables: dict[str, pl.DataFrame]
    entities: dict[str, NDArray[np.int64]]
    link: bool
