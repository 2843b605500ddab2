"""The kinds of thing that tasks are about."""

from collections.abc import Callable
from typing import Any, NamedTuple

from training.worlds.dice import Dice
from training.worlds.domains.abstract import Abstract
from training.worlds.domains.people import People
from training.worlds.world import World


class Domain(NamedTuple):
    world: Callable[[Dice, int], World[Any]]
    share: float


DOMAINS = {
    "people": Domain(People, 0.35),
    "abstract": Domain(Abstract, 0.08),
}
