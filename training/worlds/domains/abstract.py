"""Things of no particular kind: random columns, and a random hierarchy whose members inherit some of them."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import first_day, write_category, write_code, write_date
from training.worlds.style import Style
from training.worlds.world import Column, Kind, World

Thing = tuple[str, ...]


class Attribute(NamedTuple):
    """`bits` is roughly the information in one value."""

    kind: Kind
    bits: float
    draw: Callable[[], str]
    write: Callable[[str, Style], str] = lambda value, _: value


class Abstract(World[Thing]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        distinctive = {self._code: 2.0, self._words: 3, self._name: 2}
        kinds = {**distinctive, self._category: 4, self._number: 3, self._date: 2, self._tags: 1}
        self._attributes = [dice.weighted(distinctive)()]
        count = round(dice.log_uniform(2, 14))
        # Chance agreement on everything must stay rare, however many things there are.
        while len(self._attributes) < count or sum(a.bits for a in self._attributes) < 2 * size.bit_length() + 6:
            self._attributes.append(dice.weighted(kinds)())
        # A column's level is the most distant relative that shares it; level 0 belongs to the thing alone.
        self._depth = dice.between(1, 3)
        self._levels = [0 if dice.chance(0.35) else dice.between(1, self._depth) for _ in self._attributes]
        for at in dice.sample(range(len(self._levels)), len(self._levels)):
            if sum(a.bits for a, level in zip(self._attributes, self._levels, strict=True) if not level) < 12:
                self._levels[at] = 0
        self._loyalty = dice.uniform(0.75, 1)
        self._serial = dice.rate(0.3, 0.3, 1)
        self._volatile = [at for at in range(1, len(self._attributes)) if dice.chance(0.3)]
        self.columns = [self._column(at) for at in range(len(self._attributes))]

    def invent(self) -> Thing:
        return tuple([attribute.draw() for attribute in self._attributes])

    def sibling(self, entity: Thing) -> Thing:
        distance = self.dice.between(1, self._depth)
        values = []
        for value, attribute, level in zip(entity, self._attributes, self._levels, strict=True):
            if level >= distance and self.dice.chance(self._loyalty):
                values.append(value)
            elif attribute.write is write_code and self.dice.chance(self._serial):
                values.append(value[:-2] + self.dice.digits(2))
            else:
                values.append(attribute.draw())
        return tuple(values)

    def identity(self, entity: Thing) -> Hashable:
        return entity

    def change(self, entity: Thing) -> Thing:
        changed = [at for at in self._volatile if self.dice.chance(0.7)]
        return tuple([self._attributes[at].draw() if at in changed else value for at, value in enumerate(entity)])

    def _column(self, at: int) -> Column[Thing]:
        kind, _, _, write = self._attributes[at]
        core = not at or (not self._levels[at] and self.dice.chance(0.6))
        return Column(f"field_{at + 1}", kind, lambda thing, style: write(thing[at], style), core)

    def _code(self) -> Attribute:
        dice = self.dice
        pattern = dice.pick(("", "@", "@@", "@@@-", dice.code("@@-"), "##-")) + "#" * dice.between(4, 9)
        pattern += dice.pick(("", "", "@", "-##", "/@#"))
        bits = 3.3 * pattern.count("#") + 4.7 * pattern.count("@")
        return Attribute(Kind.CODE, bits, lambda: dice.code(pattern), write_code)

    def _words(self) -> Attribute:
        words = self.dice.pick((self.language.common_words, self.language.terms))()
        least = self.dice.between(1, 5)
        return Attribute(Kind.TEXT, 7 * least, lambda: " ".join(words.phrase(least + self.dice.between(0, 3), 0.15)))

    def _name(self) -> Attribute:
        names, length = self.language.proper_names(), self.dice.between(1, 2)
        return Attribute(Kind.NAME, 10 * length, lambda: " ".join(names.phrase(length)))

    def _category(self) -> Attribute:
        count = round(self.dice.log_uniform(2, 300))
        return Attribute(Kind.CATEGORY, count.bit_length() / 2, self.language.terms(count), write_category)

    def _number(self) -> Attribute:
        dice = self.dice
        most, decimals, error = dice.log_uniform(10, 1e6), dice.pick((0, 0, 1, 2, 3)), dice.rate(0.4, 0.001, 0.1)

        def write(value: str, style: Style) -> str:
            places = 0 if style.does("rounded", 0.1) else decimals
            return f"{float(value) * (1 + dice.uniform(-error, error)):.{places}f}"

        bits = 2 if error else 0.6 * int(most * 10**decimals).bit_length()
        return Attribute(Kind.CODE, bits, lambda: str(dice.log_uniform(most / 100, most)), write)

    def _date(self) -> Attribute:
        start, days = first_day(self.dice.between(1900, 2020)), int(self.dice.log_uniform(30, 20_000))

        def draw() -> str:
            return str(start + self.dice.between(0, days))

        return Attribute(Kind.CODE, days.bit_length() - 1, draw, lambda day, style: write_date(int(day), style))

    def _tags(self) -> Attribute:
        """Make a list of which each record shows a part."""
        dice = self.dice
        tags, shown = self.language.terms(dice.log_uniform(30, 5000)), dice.uniform(0.4, 1)

        def write(value: str, style: Style) -> str:
            kept = dice.subset(value.split(), shown)
            return style.pick("list", ("; ", ", ", "|")).join(sorted(kept) if style.does("sorted", 0.4) else kept)

        return Attribute(Kind.TEXT, 4, lambda: " ".join(tags.phrase(dice.between(2, 8))), write)
