"""The kinds of thing that tasks are about."""

from collections.abc import Callable
from typing import Any, NamedTuple

from training.worlds.dice import Dice
from training.worlds.domains.abstract import Abstract
from training.worlds.domains.companies import Companies
from training.worlds.domains.descriptions import Descriptions
from training.worlds.domains.media import Media
from training.worlds.domains.names import Names
from training.worlds.domains.people import People
from training.worlds.domains.products import Products
from training.worlds.domains.publications import Publications
from training.worlds.domains.venues import Venues
from training.worlds.world import World


class Domain(NamedTuple):
    world: Callable[[Dice, int], World[Any]]
    share: float


DOMAINS = {
    "people": Domain(People, 0.31),
    "companies": Domain(Companies, 0.12),
    "venues": Domain(Venues, 0.09),
    "products": Domain(Products, 0.15),
    "publications": Domain(Publications, 0.08),
    "media": Domain(Media, 0.06),
    "names": Domain(Names, 0.09),
    "descriptions": Domain(Descriptions, 0.03),
    "abstract": Domain(Abstract, 0.07),
}
