"""The command line. Nothing heavy is imported until a command runs."""

import gc
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import samewise
from samewise.errors import SamewiseError
from samewise.outputs import Format, Output
from samewise.progress import terminal_progress
from samewise.wording import printable

REFUSED = 2
INPUT = "CSV, Excel, Parquet or JSON files, folders or quoted patterns of parts, or database URLs."

# Inputs are texts, because a path would fold the slashes of a URL.
Encodings = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Of CSV or JSON files that are not UTF-8: once, or once for each file."),
]
Sheets = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Of workbooks with several, by name or number: once, or once for each file."),
]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except SamewiseError as error:
        print("\n".join(map(printable, f"Error: {error}".split("\n"))), file=sys.stderr)
        raise typer.Exit(REFUSED) from None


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
        files: Annotated[list[str], typer.Argument(help=INPUT)],
        out: Annotated[
            str, typer.Option("--out", "-o", metavar="RUN", help="The folder for the results: new, or an earlier run.")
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
        columns: Annotated[
            list[str] | None, typer.Option(metavar="NAMES", help="Compare only these columns, separated by commas.")
        ] = None,
        exclude: Annotated[
            list[str] | None, typer.Option(metavar="NAMES", help="Never compare these columns, separated by commas.")
        ] = None,
        entity: Annotated[
            str | None, typer.Option(metavar="TYPE", help="What one entity is: individual (the default) or household.")
        ] = None,
        config: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Repeat the choices in the config.toml of an earlier run.")
        ] = None,
        encoding: Encodings = None,
        sheet: Sheets = None,
        write: Annotated[
            list[str] | None,
            typer.Option(
                metavar="RESULT", help=f"Write only this result; may be repeated. One of {', '.join(Output)}."
            ),
        ] = None,
        format: Annotated[
            str | None, typer.Option(metavar="NAME", help=f"Of the result tables. One of {', '.join(Format)}.")
        ] = None,
        to: Annotated[
            str | None,
            typer.Option(
                metavar="URL", help="Also put the clusters in a new table: 'sqlite:///crm.db?table=clusters'."
            ),
        ] = None,
        replace: Annotated[
            bool, typer.Option("--replace", help="Let the table of --to take the place of an earlier result.")
        ] = False,
        threads: Annotated[int | None, typer.Option(metavar="N", min=1, help="By default, one for each core.")] = None,
    ) -> None:
        if threads:
            for variable in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):  # each is read once, on import
                os.environ[variable] = str(threads)
        with _refusals(), terminal_progress() as progress:
            result = getattr(samewise, name)(
                *files,
                out=out,
                id=id,
                columns=columns,
                exclude=exclude,
                entity=entity,
                config=config,
                encoding=encoding,
                sheet=sheet,
                write=write or Output.ALL,
                format=format,
                to=to,
                replace=replace,
                threads=threads,
                progress=progress,
            )
        print(result)

    return command


app.command("dedupe", help="Cluster all the records of the files.")(_matching_command("dedupe"))
app.command("link", help="Match records across two files or more.")(_matching_command("link"))


@app.command()
def columns(
    a: Annotated[str, typer.Argument(metavar="A", help=INPUT)],
    b: Annotated[str, typer.Argument(metavar="B")],
    encoding: Encodings = None,
    sheet: Sheets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the pairs as JSON.")] = False,
) -> None:
    """Show which columns of two tables hold the same thing."""
    with _refusals():
        pairs = samewise.columns(a, b, encoding=encoding, sheet=sheet)
    print(
        json.dumps([asdict(pair) | {"score": round(pair.score, 4)} for pair in pairs], indent=2) if as_json else pairs
    )


@app.command()
def evaluate(
    clusters: Annotated[str, typer.Argument(metavar="CLUSTERS", help="A run folder, or its clusters in any form.")],
    truth: Annotated[str, typer.Option(metavar="FILE", help="The right answer: id,entity or a_id,b_id.")],
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a truth file that is not UTF-8.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of a truth workbook with several.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score clusters against a known truth."""
    with _refusals():
        scores = samewise.evaluate(clusters, truth, encoding=encoding, sheet=sheet)
    print(json.dumps(asdict(scores), indent=2) if as_json else scores)


def main() -> None:
    # Importing Polars and Numba makes many objects and next to no garbage: look for it seldom, and not at exit.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="samewise")
    finally:
        gc.freeze()
