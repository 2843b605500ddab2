"""The jobs of samewise. Each command is a thin layer over the function of its name."""

import dataclasses
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from samewise.config import Config, check_entity, check_settings, read_config
from samewise.errors import SamewiseError
from samewise.evaluation import Scores, score_clusters
from samewise.outputs import Output
from samewise.progress import quiet
from samewise.read import ROW_NUMBER, Origin, Tables, name_inputs, read_sheet, read_sources
from samewise.read.origins import label_of, path_of
from samewise.result import Result
from samewise.selection import select_columns
from samewise.settings import Settings
from samewise.write.run import CONFIG, Destination, check_destination, clusters_file, destination

if TYPE_CHECKING:
    from samewise.column_map import ColumnMap


def dedupe(
    *tables: Tables,
    out: str | os.PathLike[str] | None = None,
    id: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    entity: str | None = None,
    config: str | os.PathLike[str] | Settings | None = None,
    encoding: str | Sequence[str] | None = None,
    sheet: str | Sequence[str] | None = None,
    write: str | Collection[str] = Output.ALL,
    format: str | None = None,
    to: str | None = None,
    replace: bool = False,
    threads: int | None = None,
    progress: Callable[[str], None] = quiet,
) -> Result:
    """Cluster all the records of the tables. The same records give the same clusters in any row order.

    Args:
        tables: Files, folders or patterns of parts, database URLs, pandas, Polars, Arrow or DuckDB tables, or a
            mapping from source name to any of those. A file's source is its stem; tables in memory are `a`, `b`... by
            position. No table is changed.
        out: The run folder to write. It is checked before the slow work. Without it, nothing is written.
        id: The id column of all the tables, or one for each. By default a column named `id` in any case, or else the
            row number from 1, which `"#"` asks for. An id is kept as text and is never evidence.
        columns: The only columns to compare.
        exclude: Columns that are never evidence.
        entity: `"individual"`, the default, or `"household"`.
        config: The `config.toml` of an earlier run, or a result's `.settings`. The other keywords overrule it.
        encoding: Of all the CSV and JSON files, or one for each table. By default UTF-8.
        sheet: Of all the workbooks, or one for each table. Needed only where several sheets hold something.
        write: The results to put in `out`: `"clusters"`, `"pairs"`, `"resolved"`, `"config"`, `"model"` or `"all"`.
        format: Of the tables in `out`: `"csv"`, `"parquet"` or `"xlsx"`. By default CSV, and `resolved/` follows the
            inputs.
        to: The URL of a new database table for the clusters, such as `"sqlite:///crm.db?table=clusters"`.
        replace: Lets that table take the place of an earlier result. No other table is ever replaced.
        threads: For matching; by default every core. Polars fixes its own number when it is imported.
        progress: Called with the name of each step as it starts.

    Raises:
        SamewiseError: For bad input, with the cause and the way out. An earlier run in `out` stays as it was.
    """
    origins = name_inputs(tables)
    if not origins:
        raise SamewiseError("dedupe needs at least one file or table.")
    where = destination(out, write, format, to, replace)
    return _run("dedupe", origins, where, id, columns, exclude, entity, config, encoding, sheet, threads, progress)


def link(
    *tables: Tables,
    out: str | os.PathLike[str] | None = None,
    id: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    entity: str | None = None,
    config: str | os.PathLike[str] | Settings | None = None,
    encoding: str | Sequence[str] | None = None,
    sheet: str | Sequence[str] | None = None,
    write: str | Collection[str] = Output.ALL,
    format: str | None = None,
    to: str | None = None,
    replace: bool = False,
    threads: int | None = None,
    progress: Callable[[str], None] = quiet,
) -> Result:
    """Match records across two tables or more, whose columns may differ. The arguments are those of `dedupe`."""
    origins = name_inputs(tables)
    if len(origins) < 2:
        raise SamewiseError("link needs at least two files or tables. To find matches within one, use dedupe.")
    where = destination(out, write, format, to, replace)
    return _run("link", origins, where, id, columns, exclude, entity, config, encoding, sheet, threads, progress)


def columns(
    a: Origin, b: Origin, *, encoding: str | Sequence[str] | None = None, sheet: str | Sequence[str] | None = None
) -> "ColumnMap":
    """The columns of two tables that hold the same thing, found as `link` finds them, but with the ids among them.

    Returns a list of pairs with `a`, `b` and a `score` from 0 to 1. A column that stands against several, such as a
    full name against its parts, is listed once for each. The keywords are those of `dedupe`.
    """
    from samewise.column_map import ColumnMap  # a run on one source does not pay for the import

    origins = name_inputs([a, b])
    if len(origins) != 2:
        raise SamewiseError(f"columns compares two files or tables, not {len(origins)}.")
    return ColumnMap(*read_sources(origins, id=ROW_NUMBER, encoding=encoding, sheet=sheet))


def evaluate(
    clusters: Result | Origin, truth: Origin, *, encoding: str | None = None, sheet: str | None = None
) -> Scores:
    """Pairwise precision, recall and F1, in time linear in the number of records.

    Args:
        clusters: A result, a run folder, or a file or table with the columns `source,id,entity_id`.
        truth: A file or table with `id,entity` and perhaps `source`, where records left out are not judged; or with
            every matching pair as `a_id,b_id` and perhaps `a_source,b_source`.
        encoding: Of the truth file. By default UTF-8.
        sheet: Of the truth, if it is a workbook with several.
    """
    if isinstance(clusters, Result):
        clusters = clusters.clusters
    elif (path := path_of(clusters)) and path.is_dir():
        clusters = clusters_file(path) or path
    clusters_label, truth_label = label_of(clusters, "the clusters"), label_of(truth, "the truth")
    return score_clusters(
        read_sheet(clusters, clusters_label).table,
        read_sheet(truth, truth_label, encoding=encoding, sheet=sheet).table,
        clusters_label=clusters_label,
        truth_label=truth_label,
    )


def _run(
    command: str,
    origins: Mapping[str, Origin],
    where: Destination,
    id: str | Sequence[str] | None,
    columns: str | Sequence[str] | None,
    exclude: str | Sequence[str] | None,
    entity: str | None,
    config: str | os.PathLike[str] | Settings | None,
    encoding: str | Sequence[str] | None,
    sheet: str | Sequence[str] | None,
    threads: int | None,
    progress: Callable[[str], None],
) -> Result:
    if threads is not None and threads < 1:
        raise SamewiseError(f"threads must be 1 or more, not {threads}.")
    if config is None or isinstance(config, Settings):
        chosen = Config(check_settings(config or Settings(), list(origins)))
    else:
        path = Path(config).expanduser()
        chosen = read_config(path, list(origins))
        if where.folder and path.resolve() == where.folder.resolve() / CONFIG:
            # Or the user's edits would go with the earlier run.
            where = dataclasses.replace(where, outputs=where.outputs | {Output.CONFIG})
    settings = dataclasses.replace(
        chosen.settings, entity=check_entity(chosen.settings.entity if entity is None else entity)
    )

    progress("Reading")
    inputs = read_sources(origins, id=id or chosen.ids or settings.id, encoding=encoding, sheet=sheet)
    settings = select_columns(settings, inputs, columns, exclude)
    check_destination(where, inputs)
    id_columns = {source.id_column for source in inputs}
    settings = dataclasses.replace(settings, id=id_columns.pop() if len(id_columns) == 1 else None)

    from samewise.pipeline import resolve  # brings in Numba, which a refusal and `evaluate` need not wait for

    resolution = resolve(inputs, settings, across=command == "link", threads=threads, progress=progress)
    result = Result(inputs, resolution, command=command)
    if where.folder or where.table:
        progress("Writing")
        result._deliver(where)
    return result
