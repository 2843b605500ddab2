"""Read a CSV file as text, every record or none.

Polars reads a regular file. It pads short rows and names no lines, so whatever it cannot be shown to have read whole
goes row by row through the standard library, which is several times slower and gives the line of a fault.
"""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from samewise.errors import SamewiseError
from samewise.read.csv_layout import Layout, find_layout, used_width
from samewise.read.sheet import CsvStyle, ReadOptions, Sheet, sheet_of
from samewise.wording import counted

SAMPLE_LINES = 200
BATCH_ROWS = 5_000
BYTE_ORDER_MARK = "\ufeff".encode()
ENCODING_ADVICE = (
    "If it is text in another encoding, name that with --encoding: cp1252 and utf-16 are usual on Windows. "
    "Give the option once for each file if they differ."
)


def read_csv(path: Path, options: ReadOptions) -> Sheet:
    if not path.is_file() or not path.stat().st_size:  # neither a pipe nor an empty file can be mapped
        return _parse(path.read_bytes(), path, options)
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        return _parse(data, path, options)


def read_gzipped_csv(path: Path, options: ReadOptions) -> Sheet:
    try:
        data = gzip.decompress(path.read_bytes())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SamewiseError(f"{path} is cut off or is not a gzip file ({error}). Fetch or export it again.") from error
    return _parse(data, path, options)


def _parse(data: bytes | mmap, path: Path, options: ReadOptions) -> Sheet:
    if options.encoding:
        data = _decode(data, path, options.encoding).encode()
    if data.find(b"\0") >= 0:
        raise SamewiseError(
            f"{path} holds zero bytes, so it is binary or is not {options.encoding or 'UTF-8'} text. {ENCODING_ADVICE}"
        )
    try:
        with _long_cells():
            sample = _lines(data, path, SAMPLE_LINES)
            layout = find_layout(sample)
            if layout is None:
                raise SamewiseError(f"{path} is empty. It needs at least a header row with the names of its columns.")
            table = _read_regular(data, path, layout, sample)
            if table is None:
                table = _read_by_row(_lines(data, path), layout, path)
    except UnicodeDecodeError:
        _decode(data, path, "UTF-8")  # the error from a stream does not say where in the file it is
        raise

    headers, columns = list(layout.headers), table.get_columns()
    while not headers[-1].strip() and not columns[-1].str.strip_chars().str.len_bytes().sum():
        del headers[-1], columns[-1]  # a trailing separator
    # Excel takes a file without the mark for the local code page, so a converted file gains one.
    style = CsvStyle(layout.separator, data[:3] == BYTE_ORDER_MARK or options.encoding is not None)
    notes = [f"line {layout.header_start + 1} was read as the header, and what is above it as a title"]
    return sheet_of(headers, columns, style, notes if layout.has_title else ())


def _decode(data: bytes | mmap, path: Path, encoding: str) -> str:
    try:
        return str(data, encoding)
    except LookupError as error:
        raise SamewiseError(f'"{encoding}" is not a text encoding. Try --encoding utf-8, utf-16 or cp1252.') from error
    except UnicodeDecodeError as error:
        line = len(re.findall("\r\n?|\n", data[: error.start].decode(encoding, "replace"))) + 1
        raise SamewiseError(f"{path}, line {line}: this is not {encoding} text. {ENCODING_ADVICE}") from error


def _lines(data: bytes | mmap, path: Path, count: int | None = None) -> list[str]:
    with io.TextIOWrapper(_stream(data, path), encoding="utf-8-sig", newline="") as text:
        return list(islice(text, count))


def _stream(data: bytes | mmap, path: Path) -> BinaryIO:
    """The same bytes as a file, without a copy."""
    return path.open("rb") if isinstance(data, mmap) else io.BytesIO(data)


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lift the csv module's limit of 128 kB a cell, which Polars does not share. The limit is global, so restore it."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _read_regular(data: bytes | mmap, path: Path, layout: Layout, sample: list[str]) -> pl.DataFrame | None:
    """The table, if every row has exactly the header's cells."""
    if layout.spaced_quotes:
        return None
    line_end = "\r" if sample[layout.body_start - 1].endswith("\r") else "\n"
    try:
        with _stream(data, path) as file:
            table = pl.read_csv(
                file, separator=layout.separator, eol_char=line_end, skip_lines=layout.header_start, infer_schema=False
            )
    except (pl.exceptions.PolarsError, OSError):
        return None
    if table.width != len(layout.headers):
        return None
    tail = data[-1000:]
    blank_at_end = max(tail[len(tail.rstrip(b"\r\n")) :].count(line_end.encode()) - 1, 0)
    table = table.head(max(table.height - blank_at_end, 0))
    if table.width == 1:
        return table if table.to_series().str.strip_chars().ne("").all(ignore_nulls=False) else None
    if not table.to_series(-1).has_nulls():
        return table

    # A short row or a blank line reads as nulls, just as empty cells do, but it leaves the file short of separators.
    separators = _count(data, layout.separator) - "".join(sample[: layout.body_start]).count(layout.separator)
    if data.find(b'"') >= 0:
        separators -= sum(int(column.str.count_matches(layout.separator, literal=True).sum()) for column in table)
    return table if separators == table.height * (table.width - 1) else None


def _count(data: bytes | mmap, character: str) -> int:
    """Four times as fast as `bytes.count`, in pieces that stay in the processor's cache."""
    codes, piece = np.frombuffer(data, np.uint8), 1 << 18
    return sum(int(np.count_nonzero(codes[at : at + piece] == ord(character))) for at in range(0, len(codes), piece))


def _read_by_row(lines: list[str], layout: Layout, path: Path) -> pl.DataFrame:
    schema = {str(number): pl.String for number in range(len(layout.headers))}
    rows = _rows(lines, layout, path)
    batches = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, BATCH_ROWS)):
        batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema=schema, orient="col"))
    return pl.concat(batches).select(pl.all().replace("", None))


def _rows(lines: list[str], layout: Layout, path: Path) -> Iterator[list[str]]:
    """The rows below the header, each as wide as it is. Blank lines are not rows."""
    width, named = len(layout.headers), used_width(layout.headers)
    lines = [*lines[layout.header_start :], "\n"]  # so that a quote left open on the last line spans lines too
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.spaced_quotes)
    end = 0
    for cells in reader:
        start, end = end, reader.line_num
        if end - start > 1 and not _quotes_close(lines[start:end], layout):
            raise SamewiseError(
                f"{path}, line {layout.header_start + start + 1}: a quoted cell in this row never closes. "
                'If the file is cut off, export it again. Otherwise quote the whole cell and double each " inside it.'
            )
        if start == 0 or (len(cells) <= 1 and not lines[start].strip()):
            continue
        if len(cells) == width:
            yield cells
        elif len(cells) >= named and used_width(cells) <= width:
            yield (cells + [""] * width)[:width]
        elif used_width(cells):
            advice = (
                f"Put double quotes round any value that holds {layout.separator!r}."
                if len(cells) > width
                else "If the file is cut off, export it again. Otherwise complete the row or remove it."
            )
            raise SamewiseError(
                f"{path}, line {layout.header_start + start + 1}: this row has {counted(len(cells), 'cell')}, "
                f"but the header has {named}. {advice}"
            )


def _quotes_close(lines: list[str], layout: Layout) -> bool:
    """Whether a row of several lines is soundly quoted. A stray quote would otherwise swallow the rows after it."""
    tidied = (re.sub('" +(?=[' + re.escape(layout.separator) + "\r\n]|$)", '"', line) for line in lines)
    try:
        list(csv.reader(tidied, delimiter=layout.separator, skipinitialspace=layout.spaced_quotes, strict=True))
    except csv.Error:
        return False
    return True
