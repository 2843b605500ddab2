"""Companies and funds, with their subsidiaries, numbered siblings and unrelated near-namesakes."""

from collections.abc import Hashable
from operator import attrgetter
from typing import NamedTuple

from training.worlds.addresses import Address, Gazetteer
from training.worlds.dice import Dice
from training.worlds.formats import (
    NUMERALS,
    acronym,
    host_name,
    join,
    shorten,
    write_category,
    write_code,
    write_person,
    write_phone,
    write_site,
)
from training.worlds.style import Style
from training.worlds.vocabulary import Author, Words, countries, split
from training.worlds.world import Column, Kind, World

_TRADES = split(
    "Capital, Energy, Technologies, Financial, Construction, Systems, Engineering, Properties, Consulting, Foods, "
    "Logistics, Insurance, Pharmaceuticals, Manufacturing, Electric, Media, Bank, Motors, Investments, Medical, "
    "Communications, Transport, Software, Chemicals, Steel, Mining, Trading, Laboratories, Real Estate, Oil & Gas, "
    "Research & Development, Packaging, Airlines, Textiles, Brewing, Plastics, Marine, Design, Farms, Publishing"
)
_GENERIC = split("Group, Holdings, International, Services, Industries, Partners, Solutions, Enterprises, Associates")
_STOCK = split("American, National, First, United, General, Global, Pacific, Northern, Royal, Advanced, Central, Euro")
_VEHICLES = split("Fund, Growth Fund, Income Trust, Opportunities Fund, Funding, Ventures, Property Fund, Series")
# The spellings of each legal form.
_FORMS = tuple(
    tuple(spellings.split("/"))
    for spellings in split(
        "Inc/Inc./Incorporated, Ltd/Ltd./Limited, LLC/L.L.C., Corp/Corp./Corporation, Co/Co./Company, "
        "GmbH/GmbH & Co. KG, AG/Aktiengesellschaft, SA/S.A., plc/PLC, BV/B.V., LP/L.P., SpA/S.p.A., Pty Ltd/Pty. Ltd."
    )
)


class Company(NamedTuple):
    brand: Words
    trade: Words
    generic: str
    branch: str
    number: int
    form: Words
    address: Address
    phone: str
    site: str
    registration: str
    staff: int
    officers: tuple[Author, ...]


class Companies(World[Company]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self._places = Gazetteer(dice, self.language, size)
        self._names, self._surnames = self.language.proper_names(), self.language.surnames()
        self._words, self._terms = self.language.common_words(), self.language.terms()
        self._officer = self.language.authors(size * 3 + 20)
        self._forms = dice.sample(_FORMS, dice.between(2, len(_FORMS)))
        self._trades = dice.sample(_TRADES, len(_TRADES))
        self._ties = {"trade": 3.0, "country": dice.rate(0.7, 0.5, 4), "fund": dice.rate(0.4, 0.5, 8), "stranger": 2}
        self._registration = dice.pick(("########", "##-#######", "@@######", "@@@ #####", "@@#########@#"))
        self._renamed = dice.rate(0.4, 0.05, 0.4)
        self.columns = [Column("name", Kind.TEXT, self._name, core=True)]
        if dice.chance(0.35):
            self.typos = dice.log_uniform(0.1, 1)
            return
        if dice.chance(0.75):
            self.columns += self._places.columns(attrgetter("address"))
        if dice.chance(0.12):
            self.columns += self._places.position_columns(attrgetter("address"))
        self.columns += self.optional(
            (0.4, Column("phone", Kind.CODE, lambda c, s: write_phone(c.phone, s))),
            (0.45, Column("website", Kind.NAME, lambda c, s: write_site(c.site, s))),
            (0.3, Column("registration", Kind.CODE, lambda c, s: write_code(c.registration, s))),
            (0.4, Column("industry", Kind.CATEGORY, lambda c, s: write_category(join(*c.trade[-1:]), s))),
            (0.2, Column("employees", Kind.CODE, lambda c, _: str(round(c.staff * dice.uniform(0.85, 1.15))))),
            (0.25, Column("officers", Kind.TEXT, self._officers)),
        )

    def invent(self) -> Company:
        dice, brand = self.dice, self._brand()
        trade = self._trade() if dice.chance(0.75) else ()
        address = self._places.address()
        return Company(
            brand,
            trade,
            dice.skewed(_GENERIC) if dice.chance(0.35) else "",
            "",
            0,
            dice.skewed(self._forms),
            address,
            self._places.phone(address.town),
            host_name(brand + trade[: dice.between(0, 1)], dice.skewed((".com", ".net", ".co.uk", ".de", ".io"))),
            dice.code(self._registration),
            int(dice.log_uniform(2, 20_000)),
            tuple([self._officer() for _ in range(dice.geometric(0.55))]),
        )

    def sibling(self, entity: Company) -> Company:
        dice, other = self.dice, self.invent()
        tie = dice.weighted(self._ties)
        if tie == "stranger":
            if dice.chance(0.35):  # another tenant of the building
                return other._replace(address=entity.address)
            brand = dice.replace_one(entity.brand, self._names())
            return other._replace(brand=brand, trade=entity.trade, generic=entity.generic)
        other = other._replace(brand=entity.brand, site=entity.site if dice.chance(0.5) else other.site)
        if tie == "fund" or (tie == "trade" and dice.chance(0.4)):
            other = other._replace(address=entity.address, phone=entity.phone, officers=entity.officers)
        if tie == "trade":
            return other._replace(trade=self._trade())
        other = other._replace(trade=entity.trade, generic=entity.generic)
        if tie == "country":
            return other._replace(branch=dice.pick(countries()) if dice.chance(0.6) else other.address.town.name)
        vehicle = entity.branch if entity.number else dice.skewed(_VEHICLES)
        return other._replace(branch=vehicle, number=entity.number + dice.geometric(0.4), form=entity.form)

    def identity(self, entity: Company) -> Hashable:
        return entity.brand, entity.trade, entity.branch, entity.number

    def change(self, entity: Company) -> Company:
        dice, other = self.dice, self.invent()
        if dice.chance(self._renamed):
            return entity._replace(brand=entity.brand + other.brand[-1:])
        if dice.chance(0.5):
            return entity._replace(form=other.form, generic=other.generic)
        return entity._replace(address=self._places.address(entity.address.town), officers=other.officers)

    def _brand(self) -> Words:
        dice = self.dice
        draw = dice.random()
        if draw < 0.4:
            return (self._names(),)
        if draw < 0.55:
            return self._surnames(), *(("&",) if dice.chance(0.5) else ()), self._surnames()
        if draw < 0.65:
            return (dice.code("@@@@"[: dice.between(3, 4)]),)
        if draw < 0.8:
            return dice.skewed(_STOCK), self._names() if dice.chance(0.5) else self._words().title()
        return (self._words().title() + self._words(),) if draw < 0.88 else self._words.title(2)

    def _trade(self) -> Words:
        trade = tuple(self.dice.skewed(self._trades).split())
        return self._terms.title(1) + trade if self.dice.chance(0.25) else trade

    def _name(self, company: Company, style: Style) -> str:
        brand, trade = company.brand, company.trade
        if len(brand + trade) > 2 and style.sometimes("acronym", 0.15):
            letters = acronym(brand + trade)
            brand, trade = ((letters,), ()) if self.dice.chance(0.4) else (brand, (*trade, f"({letters})"))
        elif not company.branch and style.sometimes("brand alone", 0.3 * (1 - self.kinship)):
            trade = trade[:-1]
        words = [*trade, company.generic] if not style.sometimes("no generic word", 0.9) else list(trade)
        if style.sometimes("abbreviations", 0.4):
            words = [shorten(word) for word in words]
        branch = f"({company.branch})" if company.branch and style.does("brackets", 0.25) else company.branch
        number = company.number
        numeral = NUMERALS[number] if number < len(NUMERALS) and style.does("roman", 0.7) else str(number or "")
        name = join(*brand, *words, branch, numeral)
        if style.does("legal form", 0.7):
            spelling = company.form[style.pick("form spelling", (0, 1, 1, -1))]
            name += style.pick("form comma", (" ", " ", ", ")) + spelling
        if style.does("and", 0.3):
            name = name.replace("&", "and")
        if style.sometimes("article", 0.1):
            name = style.pick("article form", ("The {}", "{} (The)")).format(name)
        if style.does("boilerplate", 0.1):
            forms = ("{} Common Stock", "{} - Class A Shares", "{} {}", "{} (Head Office)", "{}, {}")
            name = style.pick("boilerplate form", forms).format(name, company.address.town.name)
        return name

    def _officers(self, company: Company, style: Style) -> str:
        return "; ".join([write_person(*officer, style) for officer in self.dice.subset(company.officers, 0.7)])
