"""What goes in a run folder."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import polars as pl

from samewise.config import config_text
from samewise.errors import unknown
from samewise.outputs import Output
from samewise.read import ROW_NUMBER, Input
from samewise.resolution import Resolution
from samewise.write.folder import check_folder, replacing
from samewise.write.manifest import write_manifest
from samewise.write.resolved import resolved_names, write_resolved
from samewise.write.tables import clusters_table, pairs_table


def _clusters(inputs: Sequence[Input], resolution: Resolution, path: Path) -> None:
    clusters_table(inputs, resolution).write_csv(path)


def _pairs(inputs: Sequence[Input], resolution: Resolution, path: Path) -> None:
    pairs_table(inputs, resolution).write_csv(path)


def _config(inputs: Sequence[Input], resolution: Resolution, path: Path) -> None:
    ids = {source.name: source.id_column or ROW_NUMBER for source in inputs}
    path.write_text(config_text(resolution, ids), encoding="utf-8")


def _model(inputs: Sequence[Input], resolution: Resolution, path: Path) -> None:
    path.write_text(resolution.model.to_json(), encoding="utf-8")


FILES: dict[Output, tuple[str, Callable[[Sequence[Input], Resolution, Path], None]]] = {
    Output.CLUSTERS: ("clusters.csv", _clusters),
    Output.PAIRS: ("pairs.csv", _pairs),
    Output.CONFIG: ("config.toml", _config),
    Output.MODEL: ("model.json", _model),
}


def chosen_outputs(write: str | Collection[str]) -> set[Output]:
    names = [write] if isinstance(write, str) else list(write)
    for name in names:
        if name not in list(Output):
            raise unknown("result", name, Output)
    return set(Output) if Output.ALL in names or not names else set(map(Output, names))


def check_run(folder: Path, inputs: Sequence[Input], outputs: Collection[Output]) -> None:
    """Raise now, before the slow work, the refusal that writing would end in."""
    check_folder(folder, _file_names(inputs, outputs), _paths(inputs))


def write_run(
    folder: Path, inputs: Sequence[Input], resolution: Resolution, outputs: Collection[Output], *, command: str
) -> list[str]:
    """Returns what the user should know about the files."""
    files, notes = _file_names(inputs, outputs), []
    with replacing(folder, files, _paths(inputs)) as draft:
        for output, (name, write) in FILES.items():
            if output in outputs:
                write(inputs, resolution, draft / name)
        if Output.RESOLVED in outputs:
            entity, start = pl.Series(resolution.entity).cast(pl.Int64), 0
            for source, name in zip(inputs, resolved_names(inputs), strict=True):
                own = entity.slice(start, len(source.ids))
                notes += [f"{name}: {note}" for note in write_resolved(source, own, draft / name)]
                start += len(own)
        write_manifest(draft, files, command=command, records={source.name: len(source.ids) for source in inputs})
    return notes


def _file_names(inputs: Sequence[Input], outputs: Collection[Output]) -> list[str]:
    names = [name for output, (name, _) in FILES.items() if output in outputs]
    return names + (resolved_names(inputs) if Output.RESOLVED in outputs else [])


def _paths(inputs: Sequence[Input]) -> list[Path]:
    return [source.path for source in inputs if source.path]
