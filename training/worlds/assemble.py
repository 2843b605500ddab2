"""Put one task together from a seed."""

import numpy as np
import polars as pl

from training.task import Task
from training.worlds.dice import Dice
from training.worlds.domains import DOMAINS
from training.worlds.formats import join
from training.worlds.plan import Plan, draw_plan, draw_rows
from training.worlds.records import Record, Scribe


def generate(seed: int, *, rows: int | None = None, domain: str | None = None, match_rate: float | None = None) -> Task:
    """Generate a task; the same arguments always give the same one, and whatever is not given is drawn from the seed.

    `rows` counts all the tables together. `match_rate` is the expected share of entities that have a match; where
    there are several sources, it is the share among the entities of the smallest, as far as the others have room.
    The name reads `domain/dedupe or link/shape/seed`.
    """
    if domain is not None and domain not in DOMAINS:
        raise ValueError(f"There is no domain {domain!r}. The domains are: {', '.join(DOMAINS)}.")
    if rows is not None and rows < 2:
        raise ValueError(f"A task needs at least 2 rows, not {rows}.")
    if match_rate is not None and not 0 <= match_rate <= 1:
        raise ValueError(f"match_rate is a share between 0 and 1, not {match_rate}.")
    dice = Dice(seed)
    domain = domain or dice.weighted({name: entry.share for name, entry in DOMAINS.items()})
    plan = draw_plan(dice, rows or draw_rows(dice), match_rate)
    scribe = Scribe(dice, DOMAINS[domain].world(dice, len(plan.clusters)), plan)
    records = scribe.records()
    dice.shuffle(records)
    table = _table(dice, plan, scribe.headers, records)
    sources = np.array([record.source if plan.link else 0 for record in records])
    entities = np.array([record.entity for record in records], dtype=np.int64)
    order = dice.sample(range(plan.sources), plan.sources) if plan.link else [0]
    masks = {"abcde"[at] if plan.link else "records": sources == source for at, source in enumerate(order)}
    return Task(
        name=f"{domain}/{'link' if plan.link else 'dedupe'}/{plan.shape}/{seed}",
        tables={name: _drop_unused(dice, table.filter(mask)) for name, mask in masks.items()},
        entities={name: entities[mask] for name, mask in masks.items()},
        link=plan.link,
    )


def _table(dice: Dice, plan: Plan, headers: list[str], records: list[Record]) -> pl.DataFrame:
    rows = [record.values for record in records]
    if len(headers) > 1 and dice.chance(0.1):
        separator = dice.pick((" ", " ", ", ", " | ", "; "))
        columns = {"text": tuple(join(*row, separator=separator) for row in rows)}
    else:
        columns = dict(zip(headers, zip(*rows, strict=True), strict=True))
        if not plan.link and plan.sources > 1 and dice.chance(0.5):
            columns["source"] = tuple(f"list {record.source + 1}" for record in records)
    names = dice.sample(list(columns), len(columns)) if dice.chance(0.2) else list(columns)
    anonymous = dice.chance(0.25)
    return pl.DataFrame(
        pl.Series(f"c{at + 1}" if anonymous else name, [value or None for value in columns[name]], dtype=pl.String)
        for at, name in enumerate(names)
    )


def _drop_unused(dice: Dice, table: pl.DataFrame) -> pl.DataFrame:
    """Leave out, in half of the tables, the columns that are empty."""
    used = [column.name for column in table if column.null_count() < table.height]
    return table.select(used) if used and dice.chance(0.5) else table
