"""Towns, streets and postcodes that depend on one another as real ones do."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar
from zlib import crc32

from training.worlds.dice import Dice
from training.worlds.formats import join
from training.worlds.style import Style
from training.worlds.vocabulary import Language, Lexicon, names
from training.worlds.world import Column, Kind

E = TypeVar("E")
_ROADS = {
    **{"Street": "St", "Road": "Rd", "Avenue": "Ave", "Drive": "Dr", "Lane": "Ln", "Court": "Ct", "Place": "Pl"},
    **{"Boulevard": "Blvd", "Way": "Wy", "Crescent": "Cres", "Terrace": "Ter", "Highway": "Hwy", "Square": "Sq"},
}
_ROAD_TYPES = tuple(_ROADS)
_TOWN_FORMS = ("{}", "{}", "{}", "{}ton", "{}ville", "New {}", "{} Park", "Port {}", "{}burg", "West {}", "Saint {}")
_DIRECTIONS = ("North", "South", "East", "West")


class Town(NamedTuple):
    name: str
    region: str
    postcode: int
    area_code: str
    latitude: float
    longitude: float


class Address(NamedTuple):
    number: int
    unit: str
    direction: str
    street: str
    road: str
    town: Town
    postcode: str


class Gazetteer:
    """Invents and writes the addresses of one task, which covers anything from a village to a country."""

    def __init__(self, dice: Dice, language: Language, size: int) -> None:
        self._dice = dice
        towns = max(size / 2000, 1 if dice.chance(0.15) else dice.log_uniform(3, 4000))
        self._town_rank = dice.zipf(towns, dice.log_uniform(1, 20))
        self._towns: dict[int, Town] = {}
        self._place_names = language.proper_names()
        self._regions = [self._place_names() for _ in range(int(dice.log_uniform(1, 50)))]
        streets = max(size / 10, dice.log_uniform(15, 20_000))
        self._streets = Lexicon(dice, names(language.locale, "last_names"), size=streets, head=dice.log_uniform(5, 200))
        self._highest = dice.log_uniform(80, 20_000)
        self._flats = dice.rate(0.7, 0.05, 0.5)
        self._grid = dice.rate(0.3, 0.1, 0.9)
        self._districts = int(dice.log_uniform(1, 40))
        self._fine_postcodes = dice.chance(0.3)
        self._number_last = not language.locale.startswith("en") and dice.chance(0.7)

    def town(self) -> Town:
        rank, dice = self._town_rank(), self._dice
        if rank not in self._towns:
            name = dice.pick(_TOWN_FORMS).format(self._place_names())
            position = dice.uniform(35, 55), dice.uniform(-20, 30)
            codes = dice.between(10_000, 99_000), str(dice.between(200, 989))
            self._towns[rank] = Town(name, dice.skewed(self._regions), *codes, *position)
        return self._towns[rank]

    def address(self, town: Town | None = None) -> Address:
        dice = self._dice
        town, street = town or self.town(), self._streets()
        trait = crc32((town.name + street).encode())  # what all houses of the street have in common
        direction = _DIRECTIONS[trait % 4] if trait % 97 < self._grid * 97 else ""
        if direction and trait % 5 == 0:
            street = f"{trait // 50 % 12 * 10 + trait % 6 + 4}th"
        postcode = str(town.postcode + trait % self._districts)
        if self._fine_postcodes:
            postcode = f"{town.name[:2].upper()}{postcode[-2:]} {trait % 9}{chr(65 + trait % 23)}{chr(65 + trait % 19)}"
        unit = self._unit() if dice.chance(self._flats) else ""
        road = _ROAD_TYPES[min(trait % 13, trait // 13 % 13)]
        return Address(1 + int(self._highest * dice.random() ** 2), unit, direction, street, road, town, postcode)

    def next_door(self, address: Address) -> Address:
        if address.unit:
            return address._replace(unit=self._unit())
        return address._replace(number=abs(address.number + self._dice.pick((-4, -2, -1, 1, 2, 4, 6, 10))) or 3)

    def phone(self, town: Town) -> str:
        return town.area_code + self._dice.digits(7)

    def columns(self, address: Callable[[E], Address]) -> list[Column[E]]:
        """Lay an address out over one to six columns."""
        layout = self._dice.weighted({"line": 6, "parts": 2, "whole": 2})
        if layout == "whole":
            return [Column("address", Kind.TEXT, lambda e, s: self._whole(address(e), s))]
        line: list[Column[E]] = [Column("address", Kind.TEXT, lambda e, s: self._line(address(e), s))]
        area: dict[Column[E], float] = {
            Column("city", Kind.NAME, lambda e, s: write_town(address(e).town, s)): 0.8,
            Column("postcode", Kind.CODE, lambda e, s: _postcode(address(e), s)): 0.75,
            Column("state", Kind.CATEGORY, lambda e, s: _region(address(e).town, s)): 0.4,
        }
        return (line if layout == "line" else street_columns(address)) + self._dice.some(area)

    def position_columns(self, address: Callable[[E], Address]) -> list[Column[E]]:
        """Give latitude and longitude, which each geocoding gets slightly differently."""
        error = self._dice.rate(0.7, 1e-5, 2e-3)

        def write(place: Address, centre: float, axis: int, style: Style) -> str:
            offset = crc32(place.street.encode()) // axis % 1000 * 1e-4 + place.number * 2e-6
            return f"{centre + offset + self._dice.uniform(-error, error):.{style.pick('decimals', (3, 4, 5, 6, 6))}f}"

        return [
            Column("latitude", Kind.CATEGORY, lambda e, s: write(address(e), address(e).town.latitude, 1, s)),
            Column("longitude", Kind.CATEGORY, lambda e, s: write(address(e), address(e).town.longitude, 1000, s)),
        ]

    def _unit(self) -> str:
        return str(self._dice.between(1, 30)) + self._dice.pick(("", "", "A", "B", "01"))

    def _line(self, address: Address, style: Style) -> str:
        street = _street(address, style)
        line = f"{street} {address.number}" if self._number_last else f"{address.number} {street}"
        if address.unit and style.does("unit", 0.75):
            return style.pick("unit form", ("{} Apt {}", "{} #{}", "{}, Unit {}", "{1}/{0}")).format(line, address.unit)
        return line

    def _whole(self, address: Address, style: Style) -> str:
        region = _region(address.town, style) if style.does("region in address", 0.5) else ""
        postcode = _postcode(address, style) if style.does("postcode in address", 0.75) else ""
        return join(f"{self._line(address, style)}, {write_town(address.town, style)}", region, postcode)


def street_columns(address: Callable[[E], Address]) -> list[Column[E]]:
    return [
        Column("house_number", Kind.CODE, lambda e, _: str(address(e).number)),
        Column("street", Kind.NAME, lambda e, s: _street(address(e), s)),
    ]


def write_town(town: Town, style: Style) -> str:
    if style.sometimes("wider area", 0.12):
        return town.region
    return town.name.replace("Saint ", "St. ").replace("West ", "W ") if style.does("short road", 0.5) else town.name


def _street(address: Address, style: Style) -> str:
    direction, road = address.direction, address.road
    if style.does("short road", 0.5):
        dot = style.pick("road dot", ("", "", "."))
        direction, road = direction and direction[0] + dot, _ROADS[road] + dot
    return join(direction, address.street, "" if style.does("no road", 0.1) else road)


def _postcode(address: Address, style: Style) -> str:
    if " " in address.postcode:
        return address.postcode.replace(" ", "") if style.does("compact postcode", 0.2) else address.postcode
    return f"{address.postcode}-{address.number % 9000:04}" if style.does("long postcode", 0.08) else address.postcode


def _region(town: Town, style: Style) -> str:
    return (town.region[0] + town.region[-1]).upper() if style.does("short region", 0.7) else town.region
