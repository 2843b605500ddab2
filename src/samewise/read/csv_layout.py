"""Find the separator and the header of a CSV file from its first lines."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samewise.read.header import header_position, used_width

SEPARATORS = (",", ";", "\t", "|")


@dataclass(frozen=True)
class Layout:
    separator: str
    spaced_quotes: bool
    """Spaces stand between separators and opening quotes."""
    headers: list[str]
    header_start: int
    """The number of lines above the header."""
    body_start: int
    has_title: bool


class _Row(NamedTuple):
    start: int
    end: int
    cells: list[str]
    used: int


def find_layout(lines: Sequence[str]) -> Layout | None:
    """The reading under which most rows are as wide as the header, or None if the lines hold nothing.

    Ties go to the reading that skips least, then to the widest. A file that no separator splits has one column.
    """
    text = "".join(lines)
    separators = [separator for separator in SEPARATORS if separator in text or separator == SEPARATORS[0]]
    readings = [reading for separator in separators if (reading := _reading(lines, separator))]
    if len(readings) < len(separators):
        return None
    split = [(fit, layout) for fit, layout in readings if len(layout.headers) > 1]
    if not split:
        return readings[0][1]
    return max(split, key=lambda reading: (reading[0], -reading[1].header_start, len(reading[1].headers)))[1]


def _reading(lines: Sequence[str], separator: str) -> tuple[float, Layout] | None:
    spaced_quotes = any(' "' in line for line in lines) and any(
        re.match(' +"', cell) for cells in csv.reader(lines, delimiter=separator) for cell in cells
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced_quotes)
    rows, start = [], 0
    for cells in reader:
        if used := used_width(cells):
            rows.append(_Row(start, reader.line_num, cells, used))
        start = reader.line_num
    if not rows:
        return None
    position = _header_position(rows)
    header, body = rows[position], rows[position + 1 :]
    fitting = sum(row.used <= len(header.cells) and len(row.cells) >= header.used for row in body)
    layout = Layout(separator, spaced_quotes, header.cells, header.start, header.end, has_title=position > 0)
    return (fitting / len(body) if body else float(position == 0)), layout


def _header_position(rows: Sequence[_Row]) -> int:
    position = header_position([row.cells for row in rows])
    start, _, cells, used = rows[position]
    # "name", then "Smith, John": a column of values with punctuation, not a title above a header.
    punctuation = start == 1 and len(rows[0].cells) == 1 and used == 2 and cells[1].startswith(" ")
    return 0 if punctuation else position
