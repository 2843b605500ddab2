"""Customers, voters, patients, staff and historical persons, with their relatives, colleagues and namesakes."""

from collections.abc import Hashable
from datetime import date
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from nicknames import NickNamer

from training.worlds.addresses import Address, Gazetteer, street_columns, write_town
from training.worlds.dice import Dice
from training.worlds.formats import first_day, host_name, join, write_code, write_date, write_phone
from training.worlds.style import Style
from training.worlds.vocabulary import Lexicon, jobs, split
from training.worlds.world import Column, Kind, World

_MAIL_HOSTS = split("gmail.com, yahoo.com, hotmail.com, outlook.com, icloud.com, aol.com, gmx.net, mail.com")
_MAILBOXES = ("{0}.{1}", "{0}{1}{2}", "{0:.1}{1}", "{0:.1}{1}{2}", "{0}_{1}", "{1}.{0}", "{0}{2}", "{0}.{1:.1}{2}")
_EMPLOYERS = split("Ltd, Group, Inc, University, Partners, Systems, Hospital, Bank")
_TELLING = split("address, street, birth_date, phone, email, member_number")
_YEAR = 365
# For each kind of table, the probability of each group of columns.
_GROUPS = split("address, birth, sex, phone, email, number, employer, job, birthplace")
_REGISTERS = {
    "customers": (0.85, 0.35, 0.15, 0.7, 0.75, 0.1, 0.05, 0.05, 0),
    "voters": (1, 0.8, 0.6, 0.2, 0, 0.1, 0, 0, 0.15),
    "patients": (0.85, 1, 0.7, 0.5, 0.2, 0.6, 0, 0, 0.05),
    "staff": (0.35, 0.1, 0.1, 0.7, 0.7, 0.1, 1, 0.6, 0),
    "historical": (0.2, 1, 0.7, 0, 0, 0, 0, 0.7, 1),
    "brief": (0.15, 0.8, 0.2, 0.15, 0.5, 0.1, 0, 0, 0.6),
    "census": (0, 0.2, 0.2, 0, 0, 0, 0, 0, 0),
}


class Person(NamedTuple):
    first: str
    middle: str
    last: str
    suffix: str
    sex: str
    born: int
    address: Address
    phone: str
    email: str
    number: int
    employer: str
    job: str
    birthplace: str


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


@cache
def _nicknames(name: str) -> tuple[str, ...]:
    known = sorted(nickname.title() for nickname in _nicknamer().nicknames_of(name))
    return (*known[:4], name[:4]) if known else (name[:3], name[:4], name[:3] + "y")


class People(World[Person]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self._register = dice.weighted(dict(zip(_REGISTERS, (7, 3, 4, 2, 2, 2, 2.5), strict=True)))
        self._groups = dice.some(dict(zip(_GROUPS, _REGISTERS[self._register], strict=True)))
        if len(self._groups) < 2 and self._register != "census":
            self._groups.append("birth" if "address" in self._groups else "address")
        self._places = Gazetteer(dice, self.language, size)
        self._first = {sex: self.language.first_names(sex) for sex in "MF"}
        self._last = self.language.surnames()
        self._firms = self.language.proper_names()
        self._jobs = Lexicon(dice, jobs(), size=dice.log_uniform(10, 600), head=2)
        self._households = self._register == "census" or (self._register != "staff" and dice.chance(0.62))
        self.kinship = 0.95 * dice.uniform(0.15, 1) ** 1.5 if self._households else dice.rate(0.6, 0.01, 0.15)
        self._ties = {"relative": 10.0 if self._households else 0, "neighbour": dice.rate(0.6, 0.3, 3), "namesake": 0.4}
        if self._register == "staff":
            self.kinship, self._ties["colleague"] = dice.uniform(0.2, 0.95), 15
        self._twins, self._juniors = (
            dice.log_uniform(1, 6) if dice.chance(0.75) else dice.log_uniform(6, 100) for _ in range(2)
        )
        self._suffixed = dice.uniform(0, 1)
        self._middles = dice.uniform(0.4, 1)
        self._double_surnames = dice.log_uniform(0.01, 0.1) if dice.chance(0.9) else 0.9
        self._shared_phone, self._shared_email = dice.uniform(0.2, 1), dice.rate(0.5, 0.05, 0.6)
        self._serial_numbers = dice.chance(0.3)
        self._number_length = dice.between(6, 10)
        self._youngest = first_day(dice.between(1850, 1950) if self._register == "historical" else 2005)
        self._ages = _YEAR * dice.weighted({70: 8, 200 if self._register == "historical" else 40: 3, 6: 1})
        self.columns = self._name_columns() + self._other_columns()

    def invent(self) -> Person:
        return self._person(self._surname(), self._youngest - self.dice.between(0, self._ages), self._places.address())

    def sibling(self, entity: Person) -> Person:
        dice = self.dice
        tie = dice.weighted(self._ties)
        if tie == "relative":
            return self._relative(entity)
        stranger = self.invent()
        if tie == "neighbour":
            return stranger._replace(address=self._places.next_door(entity.address))
        if tie == "namesake":
            stranger = stranger._replace(first=entity.first, last=entity.last, sex=entity.sex)
            return stranger._replace(email=self._email(entity.first, entity.last, stranger.employer))
        extension = entity.phone if dice.chance(self._shared_phone) else entity.phone[:-2] + dice.digits(2)
        email = self._email(stranger.first, stranger.last, entity.employer)
        return stranger._replace(employer=entity.employer, address=entity.address, phone=extension, email=email)

    def identity(self, entity: Person) -> Hashable:
        return entity.first, entity.last, entity.suffix, entity.address, entity.born * ("birth" in self._groups)

    def change(self, entity: Person) -> Person:
        dice = self.dice
        event = dice.weighted({"move": 5, "marriage": 2 * (entity.sex == "F"), "contact": 3, "job": 1})
        if event == "marriage":
            entity = entity._replace(last=self._last() if dice.chance(0.75) else f"{entity.last}-{self._last()}")
        # With nothing but a name and a street, a person who has moved cannot be recognised.
        if self._register != "census" and (event == "move" or (event == "marriage" and dice.chance(0.3))):
            entity = entity._replace(address=self._places.address(entity.address.town if dice.chance(0.6) else None))
        if event == "job":
            entity = entity._replace(job=self._jobs(), employer=self._employer())
        if dice.chance(0.6 if event == "contact" else 0.25):
            entity = entity._replace(phone=self._places.phone(entity.address.town))
        if dice.chance(0.6 if event in ("contact", "job") else 0.1):
            entity = entity._replace(email=self._email(entity.first, entity.last, entity.employer))
        return entity

    def _surname(self) -> str:
        if self.dice.chance(self._double_surnames):
            return self._last() + self.dice.pick("-  ") + self._last()
        return self._last()

    def _employer(self) -> str:
        return f"{self._firms()} {self.dice.pick(_EMPLOYERS)}" if "employer" in self._groups else ""

    def _person(self, last: str, born: int, address: Address) -> Person:
        dice, places = self.dice, self._places
        sex, employer = dice.pick("MF"), self._employer()
        first, middle = self._first[sex](), self._first[sex]() if dice.chance(self._middles) else ""
        phone, email = places.phone(address.town), self._email(first, last, employer)
        number = dice.between(10 ** (self._number_length - 1), 10**self._number_length)
        job = self._jobs() if "job" in self._groups else ""
        birthplace = (address.town if dice.chance(0.4) else places.town()).name
        return Person(first, middle, last, "", sex, born, address, phone, email, number, employer, job, birthplace)

    def _relative(self, kin: Person) -> Person:
        dice = self.dice
        role = dice.weighted({"peer": 55, "child": 40, "twin": self._twins, "junior": self._juniors * (kin.sex == "M")})
        gap = dice.between(-6 * _YEAR, 6 * _YEAR) if role == "peer" else dice.between(20 * _YEAR, 38 * _YEAR)
        born = kin.born + gap * (1 if kin.born + gap < self._youngest + 15 * _YEAR else -1)
        last = kin.last if role != "peer" or dice.chance(0.8) else self._surname()
        person = self._person(last, kin.born if role == "twin" else born, kin.address)
        if role == "junior":
            suffix = "Jr" if person.born > kin.born else "Sr"
            shown = "birth" not in self._groups or dice.chance(self._suffixed)
            person = person._replace(first=kin.first, sex="M", suffix=suffix if shown else "")
            person = person._replace(email=self._email(kin.first, last, person.employer))
        return person._replace(
            phone=kin.phone if dice.chance(self._shared_phone) else person.phone,
            email=kin.email if dice.chance(self._shared_email) else person.email,
            number=kin.number + dice.between(1, 9) if self._serial_numbers else person.number,
            birthplace=kin.birthplace if dice.chance(0.6) else person.birthplace,
        )

    def _email(self, first: str, last: str, employer: str) -> str:
        if "email" not in self._groups:
            return ""
        dice = self.dice
        if self._register == "staff" and dice.chance(0.85):
            box, host = _MAILBOXES[len(employer) % 2 * 2].format(first, last), host_name(employer.split()[:1], ".com")
        else:
            box = dice.pick(_MAILBOXES).format(first if dice.chance(0.85) else self._firms(), last, dice.digits(2))
            host = dice.skewed(_MAIL_HOSTS) if dice.chance(0.8) else host_name([self._firms()], ".org")
        return f"{box.lower().replace(' ', '')}@{host}"

    def _name_columns(self) -> list[Column[Person]]:
        dice = self.dice
        if self._register not in ("census", "historical") and dice.chance(0.3):
            return [Column("name", Kind.NAME, self._full_name, core=True)]
        columns = [
            Column("first_name", Kind.NAME, self._given_name, core=True),
            Column("last_name", Kind.NAME, self._family_name, core=True),
        ]
        if dice.chance(0.9 if self._register == "census" else 0.3):
            initial = 1.0 if self._register == "census" else 0.5
            columns.append(Column("middle_name", Kind.NAME, lambda p, s: _middle_name(p, s, initial)))
        if dice.chance(0.7 if self._register == "historical" else 0.04):
            self.composites["full_name"] = ("first_name", *(c.name for c in columns[2:]), "last_name")
            if dice.chance(0.3):
                self.composites["sort_name"] = ("last_name", "first_name")
        return columns

    def _other_columns(self) -> list[Column[Person]]:
        dice, home = self.dice, attrgetter("address")
        birth: dict[Column[Person], float] = {
            Column("birth_date", Kind.CODE, _birth_date): 1 if self._register == "census" else 8,
            Column("birth_year", Kind.CODE, lambda p, _: str(date.fromordinal(p.born).year)): 1,
            Column("age", Kind.CODE, self._age): 1,
        }
        groups: dict[str, list[Column[Person]]] = {
            "address": self._places.columns(home),
            "birth": [dice.weighted(birth)],
            "sex": [Column("sex", Kind.CATEGORY, _sex)],
            "phone": [Column("phone", Kind.CODE, lambda p, s: write_phone(p.phone, s))],
            "email": [Column("email", Kind.NAME, lambda p, _: p.email)],
            "number": [Column("member_number", Kind.CODE, _number)],
            "employer": [Column("employer", Kind.TEXT, _employer_name)],
            "job": [Column("occupation", Kind.TEXT, lambda p, _: p.job)],
            "birthplace": [Column(dice.pick(("birth_place", "home_town")), Kind.NAME, _birthplace)],
        }
        street = street_columns(home) if self._register == "census" else []
        columns = street + [column for group in self._groups for column in groups[group]]
        # Names alone seldom settle a match, so most tasks have one more telling column in every source.
        telling = [at for at, column in enumerate(columns) if column.name in _TELLING]
        if telling and dice.chance(0.85):
            at = dice.pick(telling)
            columns[at] = columns[at].as_core()
        return columns

    def _given_name(self, person: Person, style: Style) -> str:
        if style.sometimes("nickname", 0.3):
            return self.dice.pick(_nicknames(person.first))
        if style.sometimes("initial", 0.12):
            return person.first[0] + style.pick("initial mark", (".", ""))
        if person.middle and style.sometimes("goes by middle name", 0.04):
            return person.middle
        return join(person.first, person.middle) if style.does("both given names", 0.06) else person.first

    def _family_name(self, person: Person, style: Style) -> str:
        last = person.last
        if not last.isalpha() and style.sometimes("one surname", 0.5):
            last = max(last.replace("-", " ").split(), key=len)
        return f"{last} {person.suffix}" if person.suffix and style.does("suffix", 0.85) else last

    def _full_name(self, person: Person, style: Style) -> str:
        given, family = self._given_name(person, style), self._family_name(person, style)
        if " " not in given and style.does("middle name", 0.35):
            given = join(given, _middle_name(person, style, 0.6))
        if style.does("surname first", 0.2):
            return f"{family}{style.pick('name comma', (',', ',', ''))} {given}"
        title = ("Mr " if person.sex == "M" else "Ms ") if style.does("title", 0.08) else ""
        return f"{title}{given} {family}"

    def _age(self, person: Person, style: Style) -> str:
        years_later = style.pick("year of record", (16, 16, 16, 17, 18, 21))
        return str(abs((self._youngest - person.born) // _YEAR + years_later))


def _middle_name(person: Person, style: Style, initial: float) -> str:
    return person.middle[:1] if style.does("middle initial only", initial) else person.middle


def _birth_date(person: Person, style: Style) -> str:
    born = person.born
    if style.sometimes("doubtful birth date", 0.1):
        day = date.fromordinal(born)
        if day.day <= 12:
            born = date(day.year, day.day, day.month).toordinal()
        else:
            born = first_day(day.year) if day.day % 2 else born + _YEAR
    return write_date(born, style)


def _sex(person: Person, style: Style) -> str:
    male, female = style.pick("sex", (("M", "F"), ("M", "F"), ("male", "female"), ("male", "female"), ("1", "2")))
    return male if person.sex == "M" else female


def _number(person: Person, style: Style) -> str:
    digits = str(person.number)
    return write_code(f"{digits[:3]}-{digits[3:]}", style) if style.does("grouped number", 0.3) else digits


def _employer_name(person: Person, style: Style) -> str:
    return person.employer.rpartition(" ")[0] if style.sometimes("short employer", 0.6) else person.employer


def _birthplace(person: Person, style: Style) -> str:
    return write_town(person.address.town._replace(name=person.birthplace), style)
