"""Find the records that a file of ids, with or without sources, refers to."""

import polars as pl

from samewise.errors import SamewiseError, listing, unknown


def locate(records: pl.DataFrame, wanted: pl.DataFrame, label: str, *, prefer: str | None = None) -> pl.DataFrame:
    """For each row of `wanted`, the row of `records` with its id and source; null but for those where there is none.

    Where `wanted` has no `source`, an id that several sources hold is taken from `prefer`, and is otherwise refused.
    """
    if "source" in wanted.columns:
        sources = records["source"].unique(maintain_order=True).to_list()
        for name in wanted["source"].unique(maintain_order=True):
            if name not in sources:
                raise SamewiseError(f"{label}: {unknown('source', name, sources)}")
        return wanted.join(records, on=["source", "id"], how="left", maintain_order="left")
    if prefer is not None:
        records = records.filter((pl.col("source") == prefer) | pl.col("id").is_unique())
    found = wanted.with_row_index("row").join(records, on="id", how="left", maintain_order="left")
    if found.height > wanted.height:
        ambiguous = found.filter(pl.col("row").is_duplicated())["id"].unique(maintain_order=True)
        raise SamewiseError(
            f"These ids in {label} occur in more than one source: {listing(ambiguous)}. "
            "Say which is meant with a column named source, or a_source and b_source."
        )
    return found.drop("row")
