"""However a table is saved, its clusters are the same, and every row comes out exactly once."""

import random

import polars as pl
import pytest

import samewise
from tests.inputs.people import people, with_duplicates
from tests.inputs.running import groups_of
from tests.inputs.saving import FILES, IN_MEMORY

FORMS = FILES | IN_MEMORY
ODD_IDS = ["007", "7", "1e5", "NA", "null", "12345678901234567890", "-1", "=A1", "a,b", 'say "x"', "北京", "1.50"]
ODD_PIECES = [",", ";", "|", "\t", '"', "'", "\n", "\\", "Zoë", "北京", "😀", "=1+1", "<b>", '":', "[", "null", "007"]


def awkward_table(chance):
    rows = with_duplicates(people(chance.randint(25, 90), chance.randrange(1000)), chance.randint(1, 20))
    for row, id in zip(chance.sample(rows, len(ODD_IDS)), ODD_IDS, strict=True):
        row["id"] = id
    for row in rows:
        row["visits"] = chance.choice([None, chance.randint(0, 10**9)])
        if chance.random() < 0.15:
            row["street"] += " " + "".join(chance.choices(ODD_PIECES, k=3))
    rows.append(dict.fromkeys(rows[0]) | {"id": "nothing"})
    return pl.DataFrame(rows, infer_schema_length=None)


@pytest.mark.parametrize("seed", range(4))
def test_the_form_and_the_row_order_change_no_cluster_and_lose_no_row(tmp_path, seed):
    chance = random.Random(seed)
    table = awkward_table(chance)
    table.write_csv(tmp_path / "clean.csv")
    expected = groups_of(samewise.dedupe(tmp_path / "clean.csv").clusters)
    for number, (form, save) in enumerate(FORMS.items()):
        shuffled, folder = table.sample(fraction=1, shuffle=True, seed=chance.randrange(1000)), tmp_path / str(number)
        folder.mkdir()
        result = samewise.dedupe(save(shuffled, folder), out=folder / "run", format="parquet")
        assert result.clusters["id"].to_list() == shuffled["id"].to_list(), form
        assert groups_of(result.clusters) == expected, form
        (resolved,) = map(pl.read_parquet, (folder / "run/resolved").iterdir())
        assert resolved["entity_id"].equals(result.clusters["entity_id"]), form
        assert resolved["street"].fill_null("").equals(shuffled["street"].fill_null("")), form


@pytest.mark.parametrize("seed", range(12))
def test_rows_without_ids_come_out_once_each_across_sources_of_any_form(tmp_path, seed):
    chance = random.Random(seed)
    table = awkward_table(chance).head(-1).drop("id")
    sources, sizes = {}, {"x": chance.randint(1, 25), "y": table.height}
    for name, size in sizes.items():
        (tmp_path / name).mkdir()
        sources[name] = FORMS[chance.choice(list(FORMS))](table.head(size), tmp_path / name)
    found = chance.choice([samewise.dedupe, samewise.link])(sources).clusters
    assert found["source", "id"].rows() == [(name, str(row + 1)) for name in sizes for row in range(sizes[name])]
