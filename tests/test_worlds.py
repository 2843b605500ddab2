import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from training.worlds import DOMAINS, generate


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("rows", [2, 3, 120])
def test_a_task_has_the_rows_asked_for_as_strings_with_one_entity_each(domain: str, rows: int) -> None:
    for seed in range(6):
        task = generate(seed, rows=rows, domain=domain)
        assert task.link == (len(task.tables) > 1)
        assert sum(table.height for table in task.tables.values()) == rows
        for name, table in task.tables.items():
            assert 0 < table.height == len(task.entities[name])
            assert 1 <= table.width <= 30
            assert set(table.dtypes) == {pl.String}
            assert not any((column == "").any() for column in table)


def test_a_seed_gives_the_same_task_in_any_process() -> None:
    script = (
        "from training.worlds import DOMAINS, generate\n"
        "for seed, domain in enumerate([*DOMAINS] * 2):\n"
        "    task = generate(seed, rows=60, domain=domain)\n"
        "    print(ascii([table.rows() for table in task.tables.values()]), task.entities)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[1], env={**os.environ, "PYTHONHASHSEED": salt}
        )
        for salt in "12"
    )
    assert first == second


def test_a_match_rate_of_zero_gives_every_row_its_own_entity() -> None:
    for seed in range(20):
        entities = np.concatenate(list(generate(seed, rows=100, match_rate=0).entities.values()))
        assert len(set(entities)) == 100


def test_a_match_rate_of_one_matches_every_row_of_the_smaller_table_in_a_one_to_one_link() -> None:
    tasks = [generate(seed, rows=100, match_rate=1) for seed in range(30)]
    links = [task for task in tasks if "one-to-one" in task.name and len(task.tables) == 2]
    assert links
    for task in links:
        smaller, larger = sorted(task.entities.values(), key=len)
        assert len(set(smaller)) == len(smaller)
        assert set(smaller) <= set(larger)


def test_row_order_does_not_give_matches_away() -> None:
    for seed in range(6):
        for entities in generate(seed, rows=400, match_rate=1).entities.values():
            assert np.mean(entities[1:] == entities[:-1]) < 0.2


def test_an_unknown_domain_is_refused_with_the_known_ones() -> None:
    with pytest.raises(ValueError, match="people, companies"):
        generate(0, domain="planets")
