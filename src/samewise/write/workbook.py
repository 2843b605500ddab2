"""Write a table as an Excel workbook, in which every text stays text and nothing is cut short."""

from collections.abc import Sequence
from datetime import date, time
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from samewise.errors import SamewiseError
from samewise.read import as_text

MOST_ROWS = 1_048_575
"""Below the header."""
LONGEST_CELL = 32_767
_DIGITS = 15
"""Excel keeps no more of a number."""
_ADVICE = "Choose --format csv or parquet."


def check_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise SamewiseError(f"There are {count:,} records, and Excel's limit is {MOST_ROWS:,} in a sheet. {_ADVICE}")


def check_texts(table: pl.DataFrame, source: str) -> None:
    for column in table:
        if (column.dtype == pl.String or column.dtype.is_nested() or column.dtype == pl.Binary) and (
            as_text(column).str.len_chars() > LONGEST_CELL
        ).any():
            raise SamewiseError(
                f'A cell of "{column.name}" in {source} is longer than Excel\'s limit of {LONGEST_CELL:,} characters. '
                f"{_ADVICE}"
            )


def write_workbook(table: pl.DataFrame, path: Path, headers: Sequence[str] | None = None) -> None:
    """Rows that one sheet cannot hold, as pairs may be, go on in the next."""
    import xlsxwriter

    columns = [_writable(column) for column in table]
    with TemporaryDirectory(dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        styles = [book.add_format({"num_format": _number_format(column.dtype)}) for column in columns]
        bold = book.add_format({"bold": True})
        for start in range(0, max(table.height, 1), MOST_ROWS):
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.width - 1, 18)
            for place, header in enumerate(headers or table.columns):
                _write_cell(sheet, 0, place, header, bold)
            for row, cells in enumerate(pl.DataFrame(columns).slice(start, MOST_ROWS).iter_rows(), 1):
                for place, cell in enumerate(cells):
                    if cell is not None:
                        _write_cell(sheet, row, place, cell, styles[place])
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error  # the OSError that it wraps


def _writable(column: pl.Series) -> pl.Series:
    """The column, or its text if Excel has no cell that holds its values exactly."""
    dtype = column.dtype
    if dtype == pl.Datetime and getattr(dtype, "time_zone", None) is None:
        column = column.dt.date() if (column.dt.time() == time()).all() else column
    elif dtype.is_decimal() or dtype.is_integer():
        digits = as_text(column).str.count_matches(r"\d")
        return column if (digits <= _DIGITS).all() else as_text(column)
    elif dtype.is_float():
        return column.fill_nan(None)
    elif dtype not in (pl.Date, pl.Boolean):
        return as_text(column)
    # Excel's calendar starts in 1900 and gives that year a 29 February.
    is_early = dtype.is_temporal() and (column.cast(pl.Date) < date(1900, 3, 1)).any()
    return as_text(column) if is_early else column


def _number_format(dtype: pl.DataType) -> str:
    if dtype.is_temporal():
        return "yyyy-mm-dd" if dtype == pl.Date else "yyyy-mm-dd hh:mm:ss"
    return "0" if dtype.is_integer() else "@" if dtype == pl.String else "General"


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, float) and not isfinite(value):
        value = str(value)
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would copy this into the file as markup
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)
