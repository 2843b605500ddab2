"""The command line. Nothing heavy is imported until a command runs."""

import gc
import io
import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import samewise
from samewise.errors import SamewiseError
from samewise.outputs import Output
from samewise.progress import terminal_progress
from samewise.wording import printable

REFUSED = 2

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"samewise {version('samewise')}")
        raise typer.Exit


@app.callback()
def _samewise(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the records that mean the same thing, with no labels, blocking rules or thresholds."""


def _matching_command(name: str) -> Callable[..., None]:
    """`dedupe` and `link` take the same options."""

    def command(
        files: Annotated[list[Path], typer.Argument(help="CSV or Parquet files.")],
        out: Annotated[
            Path, typer.Option("--out", "-o", metavar="RUN", help="The folder for the results: new, or an earlier run.")
        ],
        id: Annotated[
            list[str] | None,
            typer.Option(
                "--id",
                metavar="COLUMN",
                help="The id column: once, or once for each file. '#' numbers the rows. "
                "By default a column named id, or else the row number.",
            ),
        ] = None,
        entity: Annotated[
            str | None, typer.Option(metavar="TYPE", help="What one entity is: individual (the default) or household.")
        ] = None,
        config: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Repeat the choices in the config.toml of an earlier run.")
        ] = None,
        encoding: Annotated[
            list[str] | None,
            typer.Option(metavar="NAME", help="Of CSV files that are not UTF-8: once, or once for each file."),
        ] = None,
        write: Annotated[
            list[str] | None,
            typer.Option(
                metavar="RESULT", help=f"Write only this result; may be repeated. One of {', '.join(Output)}."
            ),
        ] = None,
        threads: Annotated[int | None, typer.Option(metavar="N", min=1, help="By default, one for each core.")] = None,
    ) -> None:
        if threads:
            for variable in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):  # each is read once, on import
                os.environ[variable] = str(threads)
        with terminal_progress() as progress:
            result = getattr(samewise, name)(
                *files,
                out=out,
                id=id,
                entity=entity,
                config=config,
                encoding=encoding,
                write=write or Output.ALL,
                threads=threads,
                progress=progress,
            )
        print(result)

    return command


app.command("dedupe", help="Cluster all the records of the files.")(_matching_command("dedupe"))
app.command("link", help="Match records across two files or more.")(_matching_command("link"))


@app.command()
def evaluate(
    clusters: Annotated[Path, typer.Argument(metavar="CLUSTERS", help="A run's clusters.csv, or the run folder.")],
    truth: Annotated[Path, typer.Option(metavar="FILE", help="The right answer: id,entity or a_id,b_id.")],
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a truth file that is not UTF-8.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score clusters against a known truth."""
    scores = samewise.evaluate(clusters, truth, encoding=encoding)
    print(json.dumps(asdict(scores), indent=2) if as_json else scores)


def main() -> None:
    # Importing Polars and Numba makes many objects and next to no garbage: look for it seldom, and not at exit.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="samewise")
    except SamewiseError as error:
        print("\n".join(map(printable, f"Error: {error}".split("\n"))), file=sys.stderr)
        sys.exit(REFUSED)
    finally:
        gc.freeze()
