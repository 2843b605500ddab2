"""Choose the rows that columns are judged on. The choice, and its order, depend on content alone."""

import polars as pl

_MOST_ROWS = 1000
_FEWEST_ROWS = 100
_CELLS = 15_000  # wide tables give fewer rows
_RAREST = 24  # a value that more rows hold than this leads to none of them


def sample_size(width: int) -> int:
    """The number of rows that stand for a table of this many columns."""
    return min(_MOST_ROWS, max(_FEWEST_ROWS, _CELLS // max(width, 1)))


def sample_rows(table: pl.DataFrame, size: int, partners_of: pl.DataFrame | None = None) -> pl.DataFrame:
    """`size` rows as if drawn at random, then up to as many more that share rare values with `partners_of`.

    Two random samples of large tables have next to no record in common; the second group puts those back.
    Each cell is hashed once, and a repeated row is given once.
    """
    hashes = table.select(pl.nth(k).hash().alias(str(k)) for k in range(table.width))
    content = hashes.select(pl.sum_horizontal(pl.all()).hash()).to_series()
    rows = pl.DataFrame({"content": content}).with_row_index("row")
    chosen = rows.bottom_k(size, by="content").sort("content")
    if partners_of is not None and table.height > size:
        shared = _rare_values_shared(hashes, partners_of)
        shared = shared.with_columns(content=content.gather(shared["row"]))
        likeliest = shared.top_k(size, by=["rarity", "content"]).sort("content")
        chosen = pl.concat([chosen, likeliest.select(chosen.columns)])
    return table[chosen.unique("content", keep="first", maintain_order=True)["row"]]


def _rare_values_shared(hashes: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """The rows that hold a value which is single in `other`, with the summed rarity of those values."""
    cells = pl.concat(other.get_columns())
    values = cells.filter(cells.is_unique()).drop_nulls()
    cases = [values, values.str.to_lowercase(), values.str.to_uppercase(), values.str.to_titlecase()]
    wanted = pl.concat(cases).hash().unique().implode()
    cells = pl.concat(hashes.get_columns(), rechunk=False)
    at = cells.is_in(wanted).arg_true()
    hits = pl.LazyFrame({"row": at % hashes.height, "value": cells.gather(at)})
    # Whole numbers, because a sum of floats depends on its order.
    rarity = (_RAREST // pl.len().over("value")).alias("rarity")
    return hits.select("row", rarity).filter(pl.col("rarity") > 0).group_by("row").sum().collect()
