"""Web addresses."""

import polars as pl

from samewise.kinds.cells import unless_emptied
from samewise.kinds.column_sample import ColumnSample, fit
from samewise.kinds.kind import Kind, Role

_HEADERS = "url website web homepage domain link site"


def _recognise(column: ColumnSample) -> float:
    if column.word_count > 1 or column.share(r"[^@]*\.[a-z][^@]*") < 0.5:
        return 0.0
    share = column.share(r"(?:https?://|www\.)\S+|[\w.-]+\.(?:com|org|net|edu|gov|info|io|[a-z]{2})(?:/\S*)?")
    return fit(share, hinted=column.named(_HEADERS))


def _normalise(values: pl.Series) -> pl.Series:
    """Drop the scheme, `www.`, tracking parameters and the name of a default page."""
    bare = (
        values.str.to_lowercase()
        .str.replace(r"^(?:[a-z]+://)?(?:www[0-9]?\.)?", "")
        .str.replace_all(r"[?&](?:utm_[a-z]+|gclid|fbclid)=[^&#]*", "")
        .str.replace(r"/(?:(?:index|default)\.[a-z]{3,4})?$", "")
    )
    return unless_emptied(bare, values)


URL = Kind(
    "url", Role.IDENTIFIER, _recognise, _normalise, filler=r"https?://(?:www\.?)?|www\.?|about:blank", distinctive=True
)
