"""The jobs of samewise. Each command is a thin layer over the function of its name."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from samewise.config import Config, check_entity, read_config
from samewise.errors import SamewiseError
from samewise.evaluation import Scores, score_clusters
from samewise.outputs import Output
from samewise.read import Origin, Tables, name_inputs, read_sheet, read_sources
from samewise.read.origins import path_of
from samewise.result import Result
from samewise.settings import Settings
from samewise.write.run import FILES, check_run, chosen_outputs


def _quiet(step: str) -> None:
    """Report no progress."""


def dedupe(
    *tables: Tables,
    out: str | os.PathLike[str] | None = None,
    id: str | Sequence[str] | None = None,
    entity: str | None = None,
    config: str | os.PathLike[str] | Settings | None = None,
    encoding: str | Sequence[str] | None = None,
    write: str | Collection[str] = Output.ALL,
    threads: int | None = None,
    progress: Callable[[str], None] = _quiet,
) -> Result:
    """Cluster all the records of the tables. The same records give the same clusters in any row order.

    Args:
        tables: Paths to CSV or Parquet files, pandas, Polars or Arrow tables, or a mapping from source name to any of
            those. A file's source is its stem; other tables are `a`, `b`... by position. No table is changed.
        out: The run folder to write. It is checked before the slow work. Without it, nothing is written.
        id: The id column of all the tables, or one for each. By default a column named `id` in any case, or else the
            row number from 1, which `"#"` asks for. An id is kept as text and is never evidence.
        entity: `"individual"`, the default, or `"household"`.
        config: The `config.toml` of an earlier run, or a result's `.settings`. `id` and `entity` overrule it.
        encoding: Of all the CSV files, or one for each. By default UTF-8.
        write: The results to put in `out`: `"clusters"`, `"pairs"`, `"resolved"`, `"config"`, `"model"` or `"all"`.
        threads: For matching; by default every core. Polars fixes its own number when it is imported.
        progress: Called with the name of each step as it starts.

    Raises:
        SamewiseError: For bad input, with the cause and the way out. An earlier run in `out` stays as it was.
    """
    origins = name_inputs(tables)
    if not origins:
        raise SamewiseError("dedupe needs at least one file or table.")
    return _run("dedupe", origins, out, id, entity, config, encoding, write, threads, progress)


def link(
    *tables: Tables,
    out: str | os.PathLike[str] | None = None,
    id: str | Sequence[str] | None = None,
    entity: str | None = None,
    config: str | os.PathLike[str] | Settings | None = None,
    encoding: str | Sequence[str] | None = None,
    write: str | Collection[str] = Output.ALL,
    threads: int | None = None,
    progress: Callable[[str], None] = _quiet,
) -> Result:
    """Match records across two tables or more, whose columns may differ. The arguments are those of `dedupe`."""
    origins = name_inputs(tables)
    if len(origins) < 2:
        raise SamewiseError("link needs at least two files or tables. To find matches within one, use dedupe.")
    return _run("link", origins, out, id, entity, config, encoding, write, threads, progress)


def evaluate(clusters: Result | Origin, truth: Origin, *, encoding: str | None = None) -> Scores:
    """Pairwise precision, recall and F1, in time linear in the number of records.

    Args:
        clusters: A result, a run folder, or a file or table with the columns `source,id,entity_id`.
        truth: A file or table with `id,entity` and perhaps `source`, where records left out are not judged; or with
            every matching pair as `a_id,b_id` and perhaps `a_source,b_source`.
        encoding: Of the truth file. By default UTF-8.
    """
    if isinstance(clusters, Result):
        clusters = clusters.clusters
    elif (path := path_of(clusters)) and path.is_dir():
        clusters = path / FILES[Output.CLUSTERS][0]
    clusters_label, truth_label = str(path_of(clusters) or "the clusters"), str(path_of(truth) or "the truth")
    return score_clusters(
        read_sheet(clusters, clusters_label).table,
        read_sheet(truth, truth_label, encoding=encoding).table,
        clusters_label=clusters_label,
        truth_label=truth_label,
    )


def _run(
    command: str,
    origins: Mapping[str, Origin],
    out: str | os.PathLike[str] | None,
    id: str | Sequence[str] | None,
    entity: str | None,
    config: str | os.PathLike[str] | Settings | None,
    encoding: str | Sequence[str] | None,
    write: str | Collection[str],
    threads: int | None,
    progress: Callable[[str], None],
) -> Result:
    if threads is not None and threads < 1:
        raise SamewiseError(f"threads must be 1 or more, not {threads}.")
    folder, outputs = None if out is None else Path(out).expanduser(), chosen_outputs(write)
    if config is None or isinstance(config, Settings):
        chosen = Config(config or Settings())
    else:
        path = Path(config).expanduser()
        chosen = read_config(path, list(origins))
        if folder and path.resolve() == folder.resolve() / FILES[Output.CONFIG][0]:
            outputs.add(Output.CONFIG)  # or the user's edits would go with the earlier run
    settings = chosen.settings if entity is None else replace(chosen.settings, entity=check_entity(entity))

    progress("Reading")
    inputs = read_sources(origins, id=id or chosen.ids or settings.id, encoding=encoding)
    if folder:
        check_run(folder, inputs, outputs)
    id_columns = {source.id_column for source in inputs}
    settings = replace(settings, id=id_columns.pop() if len(id_columns) == 1 else None)

    from samewise.pipeline import resolve  # brings in Numba, which a refusal and `evaluate` need not wait for

    resolution = resolve(inputs, settings, across=command == "link", threads=threads, progress=progress)
    result = Result(inputs, resolution, command=command)
    if folder:
        progress("Writing")
        result.write(folder, only=outputs)
    return result
