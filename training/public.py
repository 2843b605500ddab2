"""Load a labelled public set as a task."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from training.task import Task


def load(folder: Path) -> Task:
    """Read `records.csv` with `truth.csv`, or `a.csv` and `b.csv` with `matches.csv`."""

    def read(name: str) -> pl.DataFrame:
        return pl.read_csv(folder / f"{name}.csv", infer_schema=False)

    if (folder / "truth.csv").exists():
        records = read("records")
        entity = records.select("id").join(read("truth"), on="id", maintain_order="left")["entity"].rank("dense")
        return Task(folder.name, {"records": records.drop("id")}, {"records": entity.to_numpy().astype(int)}, False)
    a, b, matches = read("a"), read("b"), read("matches")
    rows = matches["a_id"].replace_strict(a["id"], range(a.height)).to_numpy()
    columns = matches["b_id"].replace_strict(b["id"], range(b.height)).to_numpy() + a.height
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(a.height + b.height,) * 2)
    entity = connected_components(graph, directed=False)[1]
    entities = {"a": entity[: a.height], "b": entity[a.height :]}
    return Task(folder.name, {"a": a.drop("id"), "b": b.drop("id")}, entities, True)
