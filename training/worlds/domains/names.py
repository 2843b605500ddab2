"""One column that names places, institutions or events.

Names that differ in a meaningful word or number are different things. One thing's names differ in qualifiers, in the
generic word or in word order, or because it was partly renamed.
"""

from collections.abc import Hashable
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import acronym, join, shorten
from training.worlds.style import Style
from training.worlds.vocabulary import Lexicon, Words, countries, split
from training.worlds.world import Column, Kind, World

# Generic words that are joined by a slash can name the same thing.
_GENERIC = {
    "places": "Lake/Reservoir, River/Creek, County/District, Island/Isle, Mountain/Peak/Hill, Province/Region,"
    " National Park/Park/Nature Reserve, Township/Municipality/Town, Valley, Bay/Harbour",
    "buildings": "Station/Railway Station, Airport/Airfield/International Airport, Park/Field/Ground, Bridge/Viaduct,"
    " Hall/Centre/Center, Castle/Fort, Church/Chapel/Cathedral, Theatre/Theater/Playhouse, Tower/Building",
    "institutions": "University/College/State University, Institute/Institute of Technology, Hospital/Medical Center,"
    " Museum/Gallery, Society/Association/Union, Party/Movement, FC/Football Club, School/Academy, Council/Board",
    "events": "Cup/Trophy, Championship/Championships, Open/Classic/Tournament, Election/General Election,"
    " Festival/Fair, Awards/Prize, Season/League Season, Grand Prix/Race, Conference/Congress",
}
_CONTRASTS = (
    split("North, South, East, West, Central"),
    split("Upper, Lower, Old, New, Great, Little"),
    split("Men's, Women's, Junior, Youth, Senior"),
    split("First, Second, Third, Fourth"),
)
_PADDING = split("Memorial, Municipal, Royal, National, Regional, Community, General, Public, International, City")


class Name(NamedTuple):
    proper: Words
    generic: Words
    spelling: int
    contrast: str
    number: int
    padding: str
    place: str
    ambiguous: bool  # whether it takes the place to tell it from another


class Names(World[Name]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self.typos = dice.log_uniform(0.05, 0.8)
        topic = dice.pick(list(_GENERIC))
        generic = [tuple(synonyms.split("/")) for synonyms in split(_GENERIC[topic])]
        self._generic = dice.sample(generic, dice.between(1, len(generic)))
        self._names, self._words = self.language.proper_names(), self.language.common_words()
        self._person = self.language.authors(size * 10)
        self._place = Lexicon(dice, countries(), size=dice.log_uniform(20, 3000), head=5)
        self._numbered = dice.uniform(0.3, 1) if topic == "events" else dice.rate(0.3, 0.02, 0.2)
        self.kinship **= 0.6
        self._years = topic == "events"
        self._renamed = dice.rate(0.7, 0.02, 0.25)
        self._variety = dice.uniform(0.2, 1)
        self._terse = dice.rate(0.5, 0.1, 0.7)
        self.columns = [Column("name", Kind.TEXT, self._write, core=True)]

    def invent(self) -> Name:
        dice = self.dice
        number = dice.between(1950, 2020) if self._years else dice.between(1, 60)
        return Name(
            self._proper(),
            dice.skewed(self._generic),
            dice.skewed(range(3)),
            dice.pick(dice.pick(_CONTRASTS)) if dice.chance(0.1) else "",
            number if dice.chance(self._numbered) else 0,
            dice.skewed(_PADDING) if dice.chance(0.2) else "",
            self._place(),
            False,
        )

    def sibling(self, entity: Name) -> Name:
        dice = self.dice
        if entity.number and dice.chance(0.7):
            return entity._replace(number=entity.number + dice.geometric(0.5))
        difference = dice.weighted({"contrast": 2, "proper": 4, "generic": 2, "place": 1.5})
        if difference == "contrast":
            contrasts = next((group for group in _CONTRASTS if entity.contrast in group), dice.pick(_CONTRASTS))
            return entity._replace(contrast=dice.other(contrasts, entity.contrast))
        if difference == "proper":
            return entity._replace(proper=dice.replace_one(entity.proper, self._names()))
        if difference == "generic":
            return entity._replace(generic=dice.pick(self._generic))
        return entity._replace(place=self._place(), ambiguous=True)

    def identity(self, entity: Name) -> Hashable:
        return entity.proper, entity.generic, entity.contrast, entity.number, entity.ambiguous and entity.place

    def _proper(self) -> Words:
        dice = self.dice
        draw = dice.random()
        if draw < 0.6:
            return tuple(self._names.phrase(dice.geometric(0.35)))
        if draw < 0.72:
            return tuple(filter(None, self._person()))
        return (self._names(), *self._words.title(1)) if draw < 0.88 else self._words.title(dice.between(2, 3), 0.25)

    def _write(self, name: Name, style: Style) -> str:
        dice, variety = self.dice, self._variety
        proper, spelling, padding = name.proper, name.spelling, name.padding
        if dice.chance(self._renamed / 2):
            proper = self._rename(proper)
        if dice.chance(0.25 * variety):
            spelling += 1
        if dice.chance(0.2 * variety):
            padding = "" if padding else dice.skewed(_PADDING)
        generic = name.generic[spelling % len(name.generic)]
        if style.sometimes("no generic word", self._terse * (1 if len(self._generic) == 1 else 0.3)):
            generic = ""
        elif style.sometimes("short generic word", 0.15):
            generic = join(*map(shorten, generic.split()))
        core = join(name.contrast, *proper)
        if generic and (len(name.proper[0]) % 5 == 0) != dice.chance(0.1 * variety):
            text = join(padding, generic, style.pick("genitive", ("of", "of", "de", "")), core)
        else:
            text = join(core, padding, generic)
        if text.count(" ") > 2 and style.sometimes("acronym", 0.06):
            text = f"{text} ({acronym(text.split())})"
        if name.number:
            forms = ("{1} {0}", "{1} {0}", "{0} {1}", "{0} ({1})") if self._years else ("{} {}", "{} No. {}")
            text = style.pick("number form", forms).format(text, name.number)
        if name.ambiguous or style.sometimes("qualifier", 0.6 * variety):
            text = style.pick("qualifier form", ("{} ({})", "{} ({})", "{}, {}", "{} in {}")).format(text, name.place)
        return text

    def _rename(self, proper: Words) -> Words:
        dice = self.dice
        if len(proper) == 1 or dice.chance(0.4):
            return dice.pick(((self._names(), *proper), (*proper, self._names())))
        return dice.replace_one(proper, self._names() if dice.chance(0.3) else "") if proper[2:] else proper[1:]
