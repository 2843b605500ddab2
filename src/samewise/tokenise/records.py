"""Turn normalised columns into the flat arrays that the compiled stages read."""

import io
from dataclasses import dataclass

import numpy as np
import polars as pl

from samewise.compiled import Array, Workers
from samewise.errors import SamewiseError
from samewise.tokenise.rarity import rate
from samewise.tokenise.splitting import CELL, END_OF_CELL, TOKEN, survey, tokenise

_BATCH = 50_000
_MOST_TEXT = 2**32 - 1


@dataclass(frozen=True)
class Records:
    """The distinct records, sorted by source and then by a hash of their content.

    Rows of one source that are equal but for case are one record here. The order owes nothing to the input's, which
    is why no later stage depends on row order, and why every n-th record is a random sample.
    """

    cells: Array
    """Records by fields."""
    tokens: Array
    text: Array
    gram_weights: Array
    source: Array
    """The number of each record's source."""
    row: Array
    """For each record, an input row that holds it."""
    of_row: Array
    """For each input row, its record."""
    copies: Array
    """For each record, how many rows hold it."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def most_tokens(self) -> int:
        """A number of tokens that no record exceeds."""
        return self.cells.shape[1] * _token_limit(self.cells.shape[1])


def _token_limit(fields: int) -> int:
    """Aligning two records costs the product of their lengths, so only the start of a long text is read."""
    return max(8, min(160, 1024 // fields))


def _as_bytes(values: pl.DataFrame) -> tuple[Array, Array]:
    """All rows as one UTF-8 buffer in which each cell is closed by END_OF_CELL, and where each row starts."""
    end = chr(END_OF_CELL)
    sizes = values.select(pl.sum_horizontal(pl.all().str.len_bytes().fill_null(0).cast(pl.Int64) + 1)).to_series()
    starts = np.concatenate([[0], np.cumsum(sizes.to_numpy())])
    if starts[-1] > _MOST_TEXT:
        raise SamewiseError(
            f"The compared columns hold {starts[-1] / 2**30:.1f} GiB of text, and the limit is 4 GiB. "
            "Exclude long columns, or split the table."
        )
    stray = values.select(pl.all().str.contains(end, literal=True).any()).row(0)
    values = values.with_columns(
        values[name].str.replace_all(end, " ") for name, has in zip(values.columns, stray, strict=True) if has
    )
    buffer = io.BytesIO()
    values.write_csv(buffer, include_header=False, separator=end, line_terminator=end, quote_style="never")
    return np.frombuffer(buffer.getbuffer(), np.uint8), starts


def _distinct(hashes: Array, source: Array) -> tuple[Array, Array, Array]:
    """A row for each distinct record in canonical order, each row's record, and each record's number of rows."""
    source_bits = np.uint64(int(source.max(initial=0)).bit_length())
    keys = hashes >> source_bits | source.astype(np.uint64) << (np.uint64(64) - source_bits)
    order = np.argsort(keys)
    opens = np.ones(len(keys), bool)
    opens[1:] = np.diff(keys[order]) != 0
    of_row = np.empty(len(keys), np.int32)
    of_row[order] = np.cumsum(opens, dtype=np.int32) - 1
    return order[opens], of_row, np.diff(np.flatnonzero(opens), append=len(keys))


def encode(values: pl.DataFrame, source: Array, workers: Workers) -> Records:
    """Encode a table of text columns, one for each field. `source` numbers the source of each row."""
    raw, starts = _as_bytes(values)
    hashes, most_tokens = np.empty(values.height, np.uint64), np.empty(values.height, np.int64)
    workers.batches(
        lambda rows: survey(raw, starts[rows.start :], hashes[rows], most_tokens[rows]), len(hashes), _BATCH
    )
    row, of_row, copies = _distinct(hashes, source)

    limit = _token_limit(values.width)
    text_at = np.concatenate([[0], np.cumsum(np.diff(starts)[row])])
    token_at = np.concatenate([[0], np.cumsum(np.minimum(most_tokens[row], limit * values.width))])
    text, tokens = np.zeros(text_at[-1] + 1, np.uint8), np.zeros(token_at[-1] + 1, TOKEN)
    cells, starts = np.zeros((len(row), values.width), CELL), starts[row]
    workers.batches(
        lambda part: tokenise(raw, starts[part], text_at[part], token_at[part], limit, text, tokens, cells[part]),
        len(row),
        _BATCH,
    )
    gram_weights = rate(cells, tokens, text, workers)
    return Records(cells, tokens, text, gram_weights, source[row].astype(np.int32), row, of_row, copies)
