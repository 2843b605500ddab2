"""Generate realistic and varied matching tasks with known answers.

A domain invents families of similar entities, a plan says which sources mention each entity and how often, each
source writes its records in its own style, and errors damage them.
"""

from training.worlds.assemble import generate
from training.worlds.domains import DOMAINS

__all__ = ["DOMAINS", "generate"]
