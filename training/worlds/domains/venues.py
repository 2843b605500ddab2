"""Restaurants, schools, clinics and shops: branches of a chain, and different businesses under one roof."""

from collections.abc import Hashable
from operator import attrgetter
from typing import NamedTuple

from training.worlds.addresses import Address, Gazetteer
from training.worlds.dice import Dice
from training.worlds.formats import (
    acronym,
    host_name,
    join,
    shorten,
    write_category,
    write_person,
    write_phone,
    write_site,
)
from training.worlds.style import Style
from training.worlds.vocabulary import Author, split
from training.worlds.world import Column, Kind, World

_SECTORS = (
    split("Restaurant, Cafe, Grill, Bar & Grill, Kitchen, Bistro, Pizzeria, Diner, Steak House, Bakery, Tavern"),
    split("Elementary School, Academy, High School, Learning Center, Preschool, Primary School, Day Nursery, College"),
    split("Medical Center, Clinic, Family Practice, Pharmacy, Dental Care, Hospital, Health Services, Nursing Home"),
    split("Hotel, Inn, Inn & Suites, Guest House, Resort, Lodge, Motel, Hostel, Apartments"),
    split("Market, Store, Auto Repair, Salon, Supermarket, Hardware, Fitness Club, Books, Service Station, Cleaners"),
)


class Venue(NamedTuple):
    name: str
    type: str
    branch: str
    agency: str
    address: Address
    phone: str
    site: str
    manager: Author
    category: str
    licence: str
    capacity: int


class Venues(World[Venue]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self._places = Gazetteer(dice, self.language, size)
        self._types = dice.pick(_SECTORS) if dice.chance(0.8) else sum(_SECTORS, ())
        self._names, self._words = self.language.proper_names(), self.language.common_words()
        self._person = self.language.authors(size * 20)
        self._category = self.language.terms(dice.log_uniform(4, 80))
        self._agencies = [
            f"{self._name()} {dice.pick(('Community Services', 'Group', 'Trust', 'Public Authority'))}"
            for _ in range(int(dice.log_uniform(2, 60)))
        ]
        self._run_by_agency = dice.rate(0.4, 0.1, 0.8)
        self._named_branches, self._central_phone = dice.random(), dice.rate(0.5, 0.1, 0.7)
        self._chains = dice.uniform(0.3, 0.95)
        address = self._places.columns(attrgetter("address"))
        # Only the street tells the branches of a chain apart.
        self.columns = [Column("name", Kind.TEXT, self._title, core=True), address[0].as_core(), *address[1:]]
        if dice.chance(0.25):
            self.columns += self._places.position_columns(attrgetter("address"))
        self.columns += self.optional(
            (0.75, Column("phone", Kind.CODE, lambda v, s: write_phone(v.phone, s))),
            (0.6, Column("category", Kind.CATEGORY, self._write_category)),
            (0.3, Column("website", Kind.NAME, lambda v, s: write_site(v.site, s))),
            (0.3, Column("agency", Kind.TEXT, lambda v, _: v.agency)),
            (0.2, Column("manager", Kind.NAME, lambda v, s: write_person(*v.manager, s))),
            (0.15, Column("email", Kind.NAME, lambda v, _: f"info@{v.site}")),
            (0.15, Column("licence", Kind.CODE, lambda v, _: v.licence)),
            (0.15, Column("capacity", Kind.CODE, lambda v, _: str(v.capacity))),
        )

    def invent(self) -> Venue:
        dice, name, address = self.dice, self._name(), self._places.address()
        agency = dice.skewed(self._agencies) if dice.chance(self._run_by_agency) else ""
        return Venue(
            name,
            dice.skewed(self._types) if dice.chance(0.85) else "",
            "",
            agency,
            address,
            self._places.phone(address.town),
            host_name([agency or name], ".com"),
            self._person(),
            self._category(),
            dice.digits(7),
            int(dice.log_uniform(10, 400)),
        )

    def sibling(self, entity: Venue) -> Venue:
        dice, other = self.dice, self.invent()
        if not dice.chance(self._chains):
            address = entity.address if dice.chance(0.7) else self._places.next_door(entity.address)
            phone = entity.phone if dice.chance(0.2) else entity.phone[:6] + other.phone[6:]
            return other._replace(address=address, phone=phone)
        address = self._places.address(entity.address.town) if dice.chance(0.5) else other.address
        branch = dice.pick((address.street, address.town.name, f"#{dice.between(2, 400)}", self._names()))
        return entity._replace(
            branch=branch if dice.chance(self._named_branches) else "",
            agency=entity.agency or entity.name,
            address=address,
            phone=entity.phone if dice.chance(self._central_phone) else self._places.phone(address.town),
            manager=entity.manager if dice.chance(0.3) else other.manager,
            licence=other.licence,
            capacity=other.capacity,
        )

    def identity(self, entity: Venue) -> Hashable:
        return entity.name, entity.address.street, entity.address.town

    def change(self, entity: Venue) -> Venue:
        dice, other, town = self.dice, self.invent(), entity.address.town
        event = dice.weighted({"phone": 4, "entrance": 2, "move": 0.5, "type": 2, "name": 0.5})
        entity = entity._replace(manager=other.manager, capacity=other.capacity)
        if event == "phone":
            return entity._replace(phone=self._places.phone(town))
        if event in ("entrance", "move"):
            moved = self._places.address(town) if event == "move" else self._places.next_door(entity.address)
            return entity._replace(address=moved)
        return entity._replace(type=other.type) if event == "type" else entity._replace(name=other.name)

    def _name(self) -> str:
        draw = self.dice.random()
        if draw < 0.25:
            return self._names()
        if draw < 0.55:
            first, _, last = self._person()
            return self.dice.pick((f"{first}'s", f"{last}'s", f"{first} {last}", f"St. {first}"))
        if draw < 0.75:
            return f"{self.dice.skewed(('The', 'Little', 'La', 'Golden', 'New', 'El', 'Old'))} {self._words().title()}"
        return " ".join(self._words.title(2, 0.15))

    def _title(self, venue: Venue, style: Style) -> str:
        name, kind = venue.name, venue.type
        if style.sometimes("no type", 0.9):
            kind = ""
        elif style.sometimes("short type", 0.5):
            kind = join(*map(shorten, kind.split())) if style.does("clipped type", 0.6) else kind.partition(" ")[0]
        if " " in name and style.sometimes("inverted", 0.2):
            first, _, rest = name.partition(" ")
            name = f"{rest}, {first}" if self.dice.chance(0.5) else rest
        title = join(kind, name) if style.does("type first", 0.08) else join(name, kind)
        branch = venue.branch or (venue.address.town.name if style.sometimes("town in name", 0.25) else "")
        if branch and style.does("branch", 0.8):
            title = style.pick("branch form", ("{} {}", "{} - {}", "{} ({})", "{} at {}")).format(title, branch)
        if venue.agency not in ("", venue.name) and style.does("agency in name", 0.3):
            title = f"{acronym(venue.agency.split()) if style.does('agency acronym', 0.3) else venue.agency} {title}"
        return title

    def _write_category(self, venue: Venue, style: Style) -> str:
        return write_category(self._category() if style.sometimes("other category", 0.6) else venue.category, style)
