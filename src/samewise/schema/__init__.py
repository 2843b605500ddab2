"""Pair the columns of different tables, from their headers, their values and the rows that match."""

from samewise.schema.fields import ColumnMatch, match_columns, pair_fields

__all__ = ["ColumnMatch", "match_columns", "pair_fields"]
