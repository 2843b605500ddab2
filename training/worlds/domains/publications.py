"""Citations of papers, among other work of the same authors, later versions and recurring columns."""

from collections.abc import Hashable
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import MONTHS, acronym, join, shorten, write_person, write_year
from training.worlds.style import Style
from training.worlds.vocabulary import LINKING_WORDS, Author, Words, split
from training.worlds.world import Column, Kind, World

_OUTLETS = split(
    "Journal of, International Conference on, Transactions on, Annual Symposium on, Workshop on, Advances in, "
    "Annals of, European Journal of, Review of"
)
_RECURRING = split("Editorial, Book Reviews, Preface, Letter from the Editor, Introduction, News and Notes, Erratum")


class Outlet(NamedTuple):
    name: Words
    publisher: str
    founded: int


class Paper(NamedTuple):
    title: Words
    subtitle: Words
    authors: tuple[Author, ...]
    outlet: Outlet
    year: int
    issue: int
    pages: tuple[int, int]


class Publications(World[Paper]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self.kinship *= 0.7
        self._terms = self.language.terms(dice.log_uniform(1500, 20_000))
        self._author = self.language.authors(5 + size * dice.log_uniform(0.15, 4))
        self._teamwork = dice.uniform(0.4, 0.75)
        publishers = [f"{name} Press" for name in self.language.proper_names().phrase(8)]
        self._outlets = [
            Outlet(
                (*dice.skewed(_OUTLETS).split(), *self._terms.title(dice.between(1, 3), 0.3)),
                dice.skewed(publishers),
                dice.between(1930, 1975),
            )
            for _ in range(int(dice.log_uniform(3, 10 + size / 5)))
        ]
        self._years = dice.between(4, 40)
        self._recurring = dice.rate(0.5, 0.003, 0.05)
        self._versions = dice.rate(0.7, 0.05, 0.4)
        self.columns = [Column("title", Kind.TEXT, self._title, core=True), Column("authors", Kind.TEXT, self._authors)]
        self.columns += self.optional(
            (1.6, Column("venue", Kind.TEXT, _venue)),
            (2, Column("year", Kind.CODE, lambda p, s: write_year(p.year, s))),
            (0.35, Column("pages", Kind.CODE, _pages)),
            (0.3, Column("volume", Kind.CODE, _volume)),
            (0.2, Column("publisher", Kind.NAME, lambda p, _: p.outlet.publisher)),
            (0.12, Column("month", Kind.CATEGORY, lambda p, s: MONTHS[p.issue - 1][: s.pick("month", (3, 9))])),
            (0.12, Column("doi", Kind.CODE, _doi)),
        )
        if dice.chance(0.85):
            self.columns[1] = self.columns[1].as_core()

    def invent(self) -> Paper:
        dice = self.dice
        recurring, page = dice.chance(self._recurring), dice.between(1, 900)
        return Paper(
            tuple(dice.skewed(_RECURRING).split()) if recurring else self._terms.title(dice.between(2, 8), 0.35),
            self._terms.title(dice.between(2, 5), 0.3) if not recurring and dice.chance(0.2) else (),
            tuple(dict.fromkeys([self._author() for _ in range(1 if recurring else dice.geometric(self._teamwork))])),
            dice.skewed(self._outlets),
            2020 - dice.between(0, self._years),
            dice.between(1, 12),
            (page, page + dice.between(1, 25)),
        )

    def sibling(self, entity: Paper) -> Paper:
        dice, other = self.dice, self.invent()
        year = entity.year + dice.pick((-2, -1, 1, 1, 2, 3))
        if " ".join(entity.title) in _RECURRING:
            return entity._replace(year=year, issue=other.issue, pages=other.pages)
        authors = entity.authors
        if dice.chance(0.5):
            authors = tuple(dict.fromkeys([*dice.subset(authors, 0.75), other.authors[0]]))
        if dice.chance(self._versions):
            return other._replace(title=entity.title, authors=authors, year=year)
        if dice.chance(0.25):  # others on the same topic
            authors = other.authors
        half = len(entity.title) // 2
        titles = (entity.title[: half + 1] + other.title[-2:], other.title[:3] + entity.title[half:], other.title)
        title = dice.replace_one(entity.title, self._terms().title()) if dice.chance(0.2) else dice.pick(titles)
        outlet = entity.outlet if dice.chance(0.3) else other.outlet
        return other._replace(title=title, authors=authors, outlet=outlet, year=dice.pick((year, entity.year)))

    def identity(self, entity: Paper) -> Hashable:
        return entity.title, entity.year

    def change(self, entity: Paper) -> Paper:
        """Give the paper as someone misremembers it."""
        dice = self.dice
        slip = dice.weighted({"year": 2, "authors": 2, "title": 1})
        if slip == "year":
            return entity._replace(year=entity.year + dice.pick((-1, 1)))
        if slip == "authors":
            return entity._replace(authors=tuple(dice.sample(entity.authors, len(entity.authors))))
        return entity._replace(title=dice.replace_one(entity.title, self._terms())) if entity.title[3:] else entity

    def _title(self, paper: Paper, style: Style) -> str:
        title = " ".join(paper.title)
        if paper.subtitle and not style.sometimes("no subtitle", 0.5):
            title += style.pick("subtitle mark", (": ", ": ", " - ", ". ")) + " ".join(paper.subtitle)
        if style.does("sentence case", 0.5):
            title = title.capitalize()
        if style.sometimes("scraped", 0.15):
            before, after = f"{paper.authors[-1][2]}. {title}", f"{title}. In {_venue(paper, style)}"
            return self.dice.pick((before, after, f"{title} (extended abstract)", f"{title[:40]}..."))
        return title + "." if style.does("full stop", 0.2) else title

    def _authors(self, paper: Paper, style: Style) -> str:
        most = style.pick("authors shown", (99, 99, 99, 99, 4, 3, 1))
        names = [write_person(*author, style) for author in paper.authors[:most]]
        if style.does("any author order", 0.1):
            self.dice.shuffle(names)
        separator = style.pick("author separator", (", ", ", ", "; ", " and "))
        if len(paper.authors) > most:
            return separator.join(names) + style.pick("more authors", (" et al.", "", " ..."))
        if names[1:] and style.does("final and", 0.3):
            return f"{separator.join(names[:-1])} and {names[-1]}"
        return separator.join(names)


def _venue(paper: Paper, style: Style) -> str:
    words = paper.outlet.name
    form = style.pick("venue", ("full", "full", "clipped", "acronym", "proceedings"))
    if form == "clipped":
        return " ".join([shorten(word) for word in words if word not in LINKING_WORDS])
    if form == "acronym":
        return join(acronym(words), str(paper.year) if style.does("year in venue", 0.3) else "")
    if form == "proceedings" and "on" in words:
        return f"Proceedings of the {paper.year - paper.outlet.founded}th {' '.join(words)} ({acronym(words)})"
    return " ".join(words)


def _pages(paper: Paper, style: Style) -> str:
    return style.pick("pages", ("{}-{}", "{}-{}", "pp. {}-{}", "{}--{}", "pages {} - {}", "{}")).format(*paper.pages)


def _volume(paper: Paper, style: Style) -> str:
    form = style.pick("volume", ("{}", "{}", "{}({})", "vol. {}, no. {}"))
    return form.format(paper.year - paper.outlet.founded, paper.issue)


def _doi(paper: Paper, style: Style) -> str:
    doi = (
        f"10.{paper.outlet.founded}/{acronym(paper.outlet.name).lower()}.{paper.year}.{paper.issue}{paper.pages[0]:03}"
    )
    return f"doi:{doi}" if style.does("doi prefix", 0.3) else doi
