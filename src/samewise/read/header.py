"""Tell the rows round the records of a CSV file or a sheet: a title, the header and totals."""

import re
from collections.abc import Sequence

import polars as pl

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 20


def used_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def header_position(rows: Sequence[Sequence[str]]) -> int:
    """Skip rows only if they look like a title and the next like a header: a wrong guess would lose a record.

    None of the rows may be empty.
    """
    widths = sorted(map(used_width, rows))
    usual = widths[len(widths) // 2]
    for position, cells in enumerate(rows[:MOST_TITLE_ROWS]):
        width = used_width(cells)
        if width <= 1 < usual or width <= usual / 3:
            continue
        if position + 1 < len(rows) and _names_groups(cells, rows[position + 1]):
            return position + 1
        return position if _are_names(cells) else 0
    return 0


def _are_names(cells: Sequence[str]) -> bool:
    return all(any(map(str.isalpha, cell)) and "@" not in cell for cell in cells if cell.strip())


def _names_groups(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row has a few labels, each over several columns, and the next has a name for every column."""
    labels, names = (sum(bool(cell.strip()) for cell in row) for row in (cells, below))
    return 2 <= labels <= names / 2 and names == used_width(below) >= used_width(cells) and _are_names(below)


def totals_notes(columns: Sequence[pl.Series]) -> list[str]:
    """Such a row stays a record, as it may be one: there are companies named Total."""
    first = next((text for column in columns if len(column) and (text := (column[-1] or "").strip())), "")
    if not re.fullmatch("(grand )?totals?:?|sum:?", first, re.IGNORECASE):
        return []
    return [f'the last row starts with "{first}" and was read as a record; remove it if it holds totals']


def title_note(place: str) -> str:
    return f"{place} was read as the header, and what is above it as a title"
