"""Refuse a workbook that is too large before it is loaded: fastexcel ends the process when memory runs out."""

import re

from samewise.read.compression import member_content, open_zip
from samewise.read.content import Content
from samewise.read.limits import MOST_GRID_CELLS, check_grid

_DECLARED = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^<>]*(?<!/)>')


def check_workbook(content: Content) -> None:
    if content.data[:2] != b"PK":  # the format of Excel 2003, which is not compressed and has a small grid
        return
    with open_zip(content, "workbook") as archive:
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as file:
                rows, columns = _extent(_DECLARED, file.read(4096))
            if rows * columns > MOST_GRID_CELLS:  # empty cells with a format count in this, and take no memory
                sheet = member_content(archive, name, content.label)
                rows, columns = _extent(_FILLED, bytes(sheet.data))
                check_grid(f"A sheet of {content.label}", rows=rows, columns=columns)


def _extent(cells: re.Pattern[bytes], xml: bytes) -> tuple[int, int]:
    """The last row and the last column among the cells."""
    rows, letters = 0, {b""}
    for cell in cells.finditer(xml):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    return rows, max(sum((code - 64) * 26**place for place, code in enumerate(name[::-1])) for name in letters)
