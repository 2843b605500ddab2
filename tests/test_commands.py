"""The commands and their Python functions, from end to end."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import samewise

CUSTOMERS = Path(__file__).parent.parent / "examples/customers.csv"
TRUTH = CUSTOMERS.with_name("customers_truth.csv")
OTHER_READERS = "fastexcel", "xlsxwriter", "duckdb", "sqlite3", "isal"


def command(*arguments, python=(), **streams):
    line = [sys.executable, *python, "-m", "samewise", *map(str, arguments)]
    return subprocess.run(line, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams)


def imported(*arguments):
    lines = command(*arguments, python=["-X", "importtime"]).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    run = tmp_path_factory.mktemp("example") / "run"
    return run, command("dedupe", CUSTOMERS, "-o", run)


def test_dedupe_finds_the_entities_of_the_example(example):
    run, done = example
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("200 records")
    scores = json.loads(command("evaluate", run / "clusters.csv", "--truth", TRUTH, "--json").stdout)
    assert scores["pairwise"]["f1"] > 0.9


def test_python_gives_the_tables_that_the_command_writes(example):
    run, _ = example
    result = samewise.dedupe({"customers": pl.read_csv(CUSTOMERS, infer_schema=False).to_pandas()})
    assert result.clusters.equals(pl.read_csv(run / "clusters.csv"))
    assert result.pairs.equals(pl.read_csv(run / "pairs.csv"))
    assert samewise.evaluate(result, TRUTH) == samewise.evaluate(run, TRUTH)


def test_a_runs_config_gives_the_same_clusters_on_a_file_of_another_name(example, tmp_path):
    run, _ = example
    (tmp_path / "june.csv").write_bytes(CUSTOMERS.read_bytes())
    again = samewise.dedupe(tmp_path / "june.csv", config=run / "config.toml")
    assert again.clusters.drop("source").equals(pl.read_csv(run / "clusters.csv").drop("source"))


def test_edits_to_a_runs_own_config_survive_a_run_that_writes_only_clusters(tmp_path):
    samewise.dedupe(CUSTOMERS, out=tmp_path, write="config")
    config = tmp_path / "config.toml"
    config.write_text(config.read_text().replace("threshold = 0.5", "threshold = 0.8"))
    samewise.dedupe(CUSTOMERS, out=tmp_path, config=config, write="clusters")
    assert "threshold = 0.8" in config.read_text()


def test_an_untidy_export_gives_the_clusters_of_the_clean_file(example, tmp_path):
    lines = [" " + line.replace(",", " ; ") + " ;" for line in CUSTOMERS.read_text().splitlines()]
    (tmp_path / "export.csv").write_text("\r\n".join(["Customers", "", *lines, ";" * 9]), "utf-16", newline="")
    found = samewise.dedupe(tmp_path / "export.csv", encoding="utf-16").clusters
    assert found["id", "entity_id"].equals(pl.read_csv(example[0] / "clusters.csv")["id", "entity_id"])


def test_link_takes_more_than_two_files(tmp_path):
    for name, part in zip("xyz", pl.read_csv(CUSTOMERS, infer_schema=False).iter_slices(70), strict=True):
        part.write_parquet(tmp_path / f"{name}.parquet")
    run = tmp_path / "run"
    done = command("link", *sorted(tmp_path.iterdir()), "-o", run, "--write", "clusters", "--threads", 1)
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in run.iterdir()) == ["clusters.csv", "manifest.json"]
    assert pl.read_csv(run / "clusters.csv")["source"].to_list() == ["x"] * 70 + ["y"] * 70 + ["z"] * 60


@pytest.mark.parametrize(
    "text", ["id,name\n", "id,name\n1,Ann\n", "name\nAnn\nBob\n", "id\n1\n2\n", "*,^a$\nx,y\nz,w\n"]
)
def test_the_smallest_tables_give_a_result(tmp_path, text):
    (tmp_path / "small.csv").write_text(text)
    assert samewise.dedupe(tmp_path / "small.csv", out=tmp_path / "run").clusters.height == text.count("\n") - 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dedupe", "none\x1b[2J.csv"], r"none\x1b[2J.csv does not exist"),
        (["dedupe", CUSTOMERS, "--id", "emial"], 'Did you mean "email"?'),
        (["dedupe", CUSTOMERS, "--id", "city"], "repeats these ids"),
        (["dedupe", CUSTOMERS, "--write", "cluster"], 'Did you mean "clusters"?'),
        (["dedupe", CUSTOMERS, "--entity", "family"], "individual, household"),
        (["dedupe", CUSTOMERS, "--config", "none.toml"], "Cannot read none.toml"),
        (["dedupe", CUSTOMERS, "--threads", "0"], "--threads"),
        (["link", CUSTOMERS], "at least two"),
    ],
)
def test_a_refusal_is_one_message_with_status_2_and_leaves_the_run(example, arguments, message):
    run, _ = example
    before = (run / "clusters.csv").stat()
    done = command(*arguments, "-o", run)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert os.path.samestat(before, (run / "clusters.csv").stat())


def test_an_unknown_column_in_a_config_gets_a_suggestion(tmp_path):
    (tmp_path / "config.toml").write_text('[[field]]\nname = "surname"\ncolumns = ["last_nme"]')
    with pytest.raises(samewise.SamewiseError, match='Did you mean "last_name"'):
        samewise.dedupe(CUSTOMERS, config=tmp_path / "config.toml")


def test_a_bad_folder_is_refused_before_the_slow_work(tmp_path):
    (tmp_path / "mine.txt").touch()
    steps = []
    with pytest.raises(samewise.SamewiseError, match="not a samewise run"):
        samewise.dedupe(CUSTOMERS, out=tmp_path, progress=steps.append)
    assert steps == ["Reading"]


def test_help_imports_nothing_heavy():
    assert not imported("dedupe", "--help") & {"polars", "numpy", "numba", "rich"}


def test_a_run_on_files_imports_no_other_table_library_and_no_display(tmp_path):
    assert not imported("dedupe", CUSTOMERS, "-o", tmp_path / "run") & {"pandas", "pyarrow", "rich", *OTHER_READERS}


def test_every_exported_name_is_what_it_says():
    assert [getattr(samewise, name).__name__ for name in samewise.__all__] == samewise.__all__


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(tmp_path):
    screen, terminal = os.openpty()
    command("dedupe", "none.csv", "-o", tmp_path / "run", stderr=terminal, env=os.environ | {"TERM": "xterm"})
    assert b"Reading" in os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
