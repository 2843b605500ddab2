"""Titles, labels and whatever else no other kind claims."""

from samewise.kinds.kind import Kind, Role

TEXT = Kind("text", Role.TEXT, lambda values, header: 0.4)
