"""Songs, films and books: tracks of one album, remixes, sequels, remakes and other work of one artist."""

from collections.abc import Hashable
from datetime import date
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import NUMERALS, first_day, join, write_category, write_date, write_person, write_year
from training.worlds.style import Style
from training.worlds.vocabulary import Author, split
from training.worlds.world import Column, Kind, World

_VERSIONS = split("Live, Remix, Acoustic, Radio Edit, Instrumental, Demo, Extended Mix, Reprise")
# Notes that a catalogue adds without meaning another work.
_NOTES = {
    "music": split("[Explicit], (Album Version), (Remastered), [Bonus Track]"),
    "films": split("[DVD], (Widescreen), (Special Edition), [Blu-ray]"),
    "books": split("(Paperback), - A Novel, (Illustrated), [Large Print]"),
}
_HEADERS = {
    "music": ("artist", "album", "label"),
    "films": ("director", "series", "studio"),
    "books": ("author", "series", "publisher"),
}


class Work(NamedTuple):
    title: str
    version: str
    part: int
    creator: Author
    guests: tuple[Author, ...]
    collection: str
    position: int
    released: int
    length: float  # seconds of a song, minutes of a film or pages of a book
    genre: str
    publisher: str
    code: str


class Media(World[Work]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self._medium = dice.weighted({"music": 5, "films": 3, "books": 2.5})
        self._music = self._medium == "music"
        self._words, self._names = self.language.common_words(), self.language.proper_names()
        self._person = self.language.authors(5 + size * dice.log_uniform(0.1, 3))
        self._genre = self.language.terms(dice.log_uniform(5, 40))
        self._publishers = self._names.phrase(int(dice.log_uniform(4, 200)))
        self._ties = {"collection": 8.0 if self._music else 2, "version": dice.rate(0.8, 0.5, 4), "homonym": 0.7}
        creator, collection, publisher = _HEADERS[self._medium]
        self.columns = [Column("title", Kind.TEXT, self._title, core=True)]
        self.columns += self.optional(
            (2, Column(creator, Kind.NAME, self._creator, core=dice.chance(0.7))),
            (1.2 if self._music else 0.15, Column(collection, Kind.TEXT, self._collection)),
            (1.2, Column("released", Kind.CODE, _released)),
            (0.65, Column("length", Kind.CODE, self._length)),
            (0.6 * self._music, Column("track", Kind.CODE, _track)),
            (0.45, Column("genre", Kind.CATEGORY, self._genres)),
            (0.3, Column(publisher, Kind.NAME, lambda w, _: w.publisher)),
            (0.6 * (self._medium == "films"), Column("cast", Kind.TEXT, self._cast)),
            (0.4 * (self._medium == "books"), Column("isbn", Kind.CODE, _isbn)),
        )

    def invent(self) -> Work:
        dice = self.dice
        guests = dice.between(2, 5) if self._medium == "films" else int(dice.chance(0.12))
        return Work(
            self._phrase(),
            "",
            0,
            self._person(),
            tuple([self._person() for _ in range(guests)]),
            self._phrase() if self._music or dice.chance(0.3) else "",
            dice.between(1, 14),
            first_day(2022) - int(dice.log_uniform(1000, 25_000)),
            dice.uniform(75, 170) if self._medium == "films" else dice.log_uniform(110, 520),
            self._genre(),
            dice.skewed(self._publishers),
            dice.digits(9),
        )

    def sibling(self, entity: Work) -> Work:
        dice, other = self.dice, self.invent()
        tie = dice.weighted(self._ties)
        if tie == "homonym":
            return other._replace(title=entity.title)
        later = entity.released + dice.between(300, 2000)
        sibling = entity._replace(length=other.length, code=entity.code[:4] + other.code[4:], position=other.position)
        if tie == "collection":
            position = entity.position % 20 + dice.geometric(0.6)
            released = entity.released if self._music else later
            return sibling._replace(
                title=other.title, version="", part=0, guests=other.guests, position=position, released=released
            )
        if self._music and dice.chance(0.75):
            sibling = sibling._replace(version=dice.other(_VERSIONS, entity.version))
            return sibling if dice.chance(0.4) else sibling._replace(collection=other.collection, released=later)
        sibling = sibling._replace(released=entity.released if self._music else later)
        if dice.chance(0.4):
            return sibling._replace(title=f"{entity.title.partition(':')[0]}: {other.title}")
        return sibling._replace(part=max(entity.part, 1) + 1)

    def identity(self, entity: Work) -> Hashable:
        return entity.title, entity.version, entity.part, entity.creator if self.columns[1:] else None

    def change(self, entity: Work) -> Work:
        """Give a reissue."""
        released = entity.released + self.dice.between(30, 700)
        return entity._replace(released=released, publisher=self.dice.skewed(self._publishers), genre=self._genre())

    def _phrase(self) -> str:
        dice = self.dice
        words = self._words.title(dice.pick((1, 1, 2, 2, 2, 3, 3, 4, 5)), 0.3)
        return join("The" if dice.chance(0.15) else "", *words, self._names() if dice.chance(0.12) else "")

    def _title(self, work: Work, style: Style) -> str:
        title = work.title
        if title.startswith("The ") and style.sometimes("article", 1):
            title = style.pick("article form", ("{}, The", "{}")).format(title[4:])
        if work.part:
            numeral = NUMERALS[work.part] if work.part < len(NUMERALS) and style.does("roman", 0.4) else work.part
            title = style.pick("part", ("{} {}", "{} {}", "{}, Part {}", "{} Vol. {}")).format(title, numeral)
        if work.version:
            title = style.pick("version", ("{} ({})", "{} - {}", "{} [{}]")).format(title, work.version)
        if self._music and work.guests and style.does("guest in title", 0.5):
            title += f" (feat. {work.guests[0][0]} {work.guests[0][2]})"
        if style.sometimes("note", 0.4):
            title += " " + self.dice.skewed(_NOTES[self._medium])
        if self._music and style.does("track in title", 0.08):
            title = f"{work.position:02} {title}"
        return title.capitalize() if style.does("sentence case", 0.2) else title

    def _creator(self, work: Work, style: Style) -> str:
        first, middle, last = work.creator
        if self._music:
            name = (f"The {last}s" if style.does("band article", 0.8) else f"{last}s") if middle else f"{first} {last}"
        else:
            name = write_person(first, middle, last, style) if style.does("catalogue names", 0.5) else f"{first} {last}"
        if work.guests and self._medium != "films" and style.does("guest in creator", 0.4):
            return f"{name} & {work.guests[0][0]} {work.guests[0][2]}"
        return name

    def _collection(self, work: Work, style: Style) -> str:
        if work.collection and style.sometimes("edition", 0.3):
            return f"{work.collection} {self.dice.pick(('(Deluxe Edition)', '(disc 1)', '- EP', '[Import]'))}"
        return work.collection

    def _length(self, work: Work, style: Style) -> str:
        length = round(work.length + (self.dice.gauss(0, 2) if style.does("own measure", 0.5) else 0))
        forms = ("{0}", "{0}", "{1}:{2:02}", "{1}:{2:02}", "{1}m {2}s", "{0}000") if self._music else ("{0}", "{0}.0")
        return style.pick("length", forms).format(length, *divmod(length, 60))

    def _genres(self, work: Work, style: Style) -> str:
        further = self._genre() if style.sometimes("more genres", 0.9) else ""
        return join(write_category(work.genre, style), further, separator=", ")

    def _cast(self, work: Work, style: Style) -> str:
        shown = work.guests[: style.pick("cast shown", (2, 3, 5, 5))]
        return ", ".join([f"{first} {last}" for first, _, last in shown])


def _released(work: Work, style: Style) -> str:
    if style.does("full date", 0.25):
        return write_date(work.released, style)
    return write_year(date.fromordinal(work.released).year, style)


def _track(work: Work, style: Style) -> str:
    return style.pick("track", ("{}", "{}", "{:02}", "A{}")).format(work.position)


def _isbn(work: Work, style: Style) -> str:
    return style.pick("isbn", ("978{}{}", "978-{}-{}", "{}{}")).format(work.code[:4], work.code[4:])
