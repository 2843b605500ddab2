"""Pair the columns of different tables."""

from samewise.schema.fields import pair_fields

__all__ = ["pair_fields"]
