"""Turn the cells of every source into text that can be compared."""

from samewise.normalise.fields import normalise

__all__ = ["normalise"]
