"""Read a Parquet file with its types."""

import polars as pl

from samewise.errors import SamewiseError
from samewise.read.content import Content
from samewise.read.limits import check_shape
from samewise.read.sheet import ReadOptions, Sheet, sheet_of


def read_parquet(content: Content, options: ReadOptions) -> Sheet:
    try:
        with content.stream() as file:
            scan = pl.scan_parquet(file)
            check_shape(content.label, columns=len(scan.collect_schema()), rows=scan.select(pl.len()).collect().item())
            table = scan.collect()
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise SamewiseError(
            f"{content.label} is cut off or is not a Parquet file ({cause}). Export it again."
        ) from error
    return sheet_of(table.columns, table.get_columns())
