"""Group records into entities."""

from samewise.cluster.entities import Entities, find_entities
from samewise.cluster.linkage import APART
from samewise.cluster.rows import Rows

__all__ = ["APART", "Entities", "Rows", "find_entities"]
