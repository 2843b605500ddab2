"""Find the header among the first rows of a CSV file or a sheet."""

from collections.abc import Sequence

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
        named = all(any(map(str.isalpha, cell)) and "@" not in cell for cell in cells if cell.strip())
        return position if named else 0
    return 0


def title_note(place: str) -> str:
    return f"{place} was read as the header, and what is above it as a title"
