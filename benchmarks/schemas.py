"""Score the pairing of columns: on the schema-* tasks, and on tasks derived from the record sets.

Usage: python benchmarks/schemas.py [DATA] [--valentine PYTHON] [--mistakes]
"""

import argparse
import json
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import polars as pl

from samewise.schema import match_columns

Pairs = set[tuple[str, str]]

# Each set, with neighbouring columns that one side may hold as a single column.
DEVELOPMENT = {
    "febrl4": ["given_name", "surname"],
    "abt-buy": [],
    "dblp-acm": ["venue", "year"],
    "fodors-zagats": ["addr", "city"],
    "walmart-amazon": ["brand", "modelno"],
}
HELD_OUT = {
    "amazon-google": [],
    "dblp-scholar": ["title", "authors"],
    "febrl3": ["street_number", "address_1", "suburb", "postcode"],
    "census": ["first_name", "middle_name", "last_name"],
    "cora": ["author", "title"],
    "musicbrainz-20k": ["artist", "album"],
    "splink-fake-1000": ["first_name", "surname"],
    "authors-han": ["title", "venue"],
    "chicago-childcare": ["Address", "Zip"],
}
SHAPES = ["hidden", "dropped", "merged", "disjoint", "disjoint merged", "ten rows"]


@dataclass(frozen=True)
class Task:
    a: pl.DataFrame
    b: pl.DataFrame
    truth: Pairs


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def f1(found: Pairs, truth: Pairs) -> float:
    return 200 * len(found & truth) / (len(found) + len(truth))


def two_tables(folder: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The set's two tables, or its one table dealt into two, with an `entity` that matching records share."""
    if (folder / "records.csv").exists():
        records = read(folder / "records.csv").join(read(folder / "truth.csv"), on="id", maintain_order="left")
        return records.drop("id")[::2], records.drop("id")[1::2]
    partner = dict(read(folder / "matches.csv").select("b_id", "a_id").iter_rows())
    a, b = read(folder / "a.csv"), read(folder / "b.csv").with_columns(pl.col("id").replace(partner))
    if "title" in a and "name" in b:
        b = b.rename({"name": "title"})
    return a.rename({"id": "entity"}), b.rename({"id": "entity"})


def derive(a: pl.DataFrame, b: pl.DataFrame, shape: str, parts: list[str], seed: int) -> Task:
    """Reshape the tables, then hide b's headers and shuffle its columns."""
    rand = random.Random(seed)
    entities = sorted(set(a["entity"]) & set(b["entity"]))
    rand.shuffle(entities)
    if "disjoint" in shape:
        a, b = a.filter(~pl.col("entity").is_in(entities[::2])), b.filter(~pl.col("entity").is_in(entities[1::2]))
    if shape == "ten rows":
        a, b = (t.filter(pl.col("entity").is_in(entities[:10]), pl.col("entity").is_first_distinct()) for t in (a, b))
    # Nothing can tell the partner of an empty column.
    a, b = (t.select(c.name for c in t.drop("entity") if c.count()) for t in (a, b))
    if shape == "dropped":
        dropped = rand.sample([name for name in a.columns if name in b], 2 * max(1, a.width // 5))
        a, b = a.drop(dropped[::2]), b.drop(dropped[1::2])
    truth = {(name, name) for name in a.columns if name in b}
    if "merged" in shape:
        b = b.with_columns(whole=pl.concat_str(parts, separator=" ", ignore_nulls=True)).drop(parts)
        truth = {(name, "whole" if name in parts else name) for name, _ in truth}
    hidden = {name: f"c{k}" for k, name in enumerate(rand.sample(b.columns, b.width), 1)}
    return Task(a, b.select(*hidden).rename(hidden), {(x, hidden[y]) for x, y in truth})


def derived_tasks(data: Path, sets: dict[str, list[str]]) -> Iterator[tuple[str, str, Task]]:
    for name, parts in sets.items():
        a, b = two_tables(data / name)
        for shape in SHAPES:
            if parts or "merged" not in shape:
                for seed in range(3 if shape in ("dropped", "ten rows") else 1):
                    yield name, shape, derive(a, b, shape, parts, seed)


def score(name: str, task: Task, mistakes: bool) -> float:
    found = {(match.a, match.b) for match in match_columns(task.a, task.b)}
    if mistakes and found != task.truth:
        print(f"  {name}: false {sorted(found - task.truth)}, missed {sorted(task.truth - found)}")
    return f1(found, task.truth)


def valentine(python: str, folder: Path) -> dict[str, Pairs]:
    """The pairs of each of Valentine's matchers, from an interpreter that has it installed."""
    script = Path(__file__).with_name("schemas_valentine.py")
    output = subprocess.run([python, script, folder], check=True, stdout=subprocess.PIPE).stdout
    return {matcher: {(a, b) for a, b in pairs} for matcher, pairs in json.loads(output).items()}


def print_table(corner: str, rows: dict[str, dict[str, float]]) -> None:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    means = {column: mean(row[column] for row in rows.values() if column in row) for column in columns}
    print(f"\n| {corner} | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for name, row in (rows | {"**mean**": means}).items():
        print(f"| {name} | {' | '.join(f'{row[c]:.1f}' if c in row else '' for c in columns)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--valentine", metavar="PYTHON", help="an interpreter that has Valentine installed")
    parser.add_argument("--mistakes", action="store_true", help="list the false and the missed pairs")
    args = parser.parse_args()

    rows = {}
    for folder in sorted(args.data.glob("schema-*")):
        task = Task(read(folder / "a.csv"), read(folder / "b.csv"), set(read(folder / "columns.csv").iter_rows()))
        start = time.process_time()
        row = {"samewise": score(folder.name, task, args.mistakes), "CPU ms": 1000 * (time.process_time() - start)}
        rivals = valentine(args.valentine, folder) if args.valentine else {}
        rows[folder.name] = row | {matcher: f1(found, task.truth) for matcher, found in rivals.items()}
    print_table("task", rows)

    for title, sets in {"development set": DEVELOPMENT, "held-out set": HELD_OUT}.items():
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for name, shape, task in derived_tasks(args.data, sets):
            scores[name][shape].append(score(f"{name}, {shape}", task, args.mistakes))
        print_table(title, {name: {shape: mean(f) for shape, f in row.items()} for name, row in scores.items()})


if __name__ == "__main__":
    main()
