"""Read a Parquet file with its types."""

from pathlib import Path

import polars as pl

from samewise.errors import SamewiseError
from samewise.read.sheet import ReadOptions, Sheet, sheet_of


def read_parquet(path: Path, options: ReadOptions) -> Sheet:
    try:
        with path.open("rb") as file:
            table = pl.read_parquet(file)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise SamewiseError(f"{path} is cut off or is not a Parquet file ({cause}). Export it again.") from error
    return sheet_of(table.columns, table.get_columns())
