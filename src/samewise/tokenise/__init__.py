"""Encode normalised text as tokens with their rarity."""

from samewise.tokenise.records import Records, encode

__all__ = ["Records", "encode"]
