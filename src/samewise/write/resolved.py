"""Write each input back with its entity ids: a CSV file as CSV, and anything typed as Parquet."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from samewise.naming import distinct
from samewise.read import Input
from samewise.wording import counted
from samewise.write.formulas import defuse


def resolved_names(inputs: Sequence[Input]) -> list[str]:
    """Within the run folder. A caller may name a source anything, so the name is made safe for a file."""
    stems = distinct([re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", source.name) for source in inputs], key=str.casefold)
    return [f"resolved/{stem}{_ending(source)}" for stem, source in zip(stems, inputs, strict=True)]


def _ending(source: Input) -> str:
    if source.sheet.style is None:
        return ".parquet"
    return ".tsv" if source.sheet.style.separator == "\t" else ".csv"


def write_resolved(source: Input, entity: pl.Series, path: Path) -> list[str]:
    """Returns what the user should know about the copy."""
    added = distinct([*source.table.columns, "entity_id"])[-1]
    notes = [] if added == "entity_id" else [f'the input has a column "entity_id", so the new one is "{added}"']
    style = source.sheet.style
    if style is None:
        table = source.table.hstack([entity.alias(added)])
        table.columns = distinct([*source.sheet.headers, added])
        table.write_parquet(path)
        return notes

    headers, formulas = defuse(pl.Series([*source.sheet.headers, added]))
    columns = []
    for column in source.table:
        if column.name != source.id_column:
            column, count = defuse(column)
            formulas += count
        columns.append(column)
    with path.open("wb") as file:
        # Written as a row, because the user's headers may be blank or repeated.
        header = headers.replace("", None).to_frame().transpose()
        header.write_csv(file, include_header=False, separator=style.separator, include_bom=style.byte_order_mark)
        pl.DataFrame([*columns, entity.alias(added)]).write_csv(file, include_header=False, separator=style.separator)
    if formulas:
        notes.append(
            f"an apostrophe was put before {counted(formulas, 'cell')} that a spreadsheet would run as a formula"
        )
    return notes
