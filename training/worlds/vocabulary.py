"""Words and names from Faker's lists (MIT licence), extended by a long tail of made-up ones."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from training.worlds.dice import Dice

NAME_LOCALES = {
    **{"en_US": 10, "en_GB": 3, "en_IE": 1, "en_NZ": 1, "en_IN": 1, "de_DE": 2, "fr_FR": 1, "es_ES": 1},
    **{"es_MX": 1, "it_IT": 1, "nl_NL": 1, "pt_BR": 1, "sv_SE": 1, "tr_TR": 0.5},
}
WORD_LOCALES = {"en_US": 16, "de_DE": 1, "fr_FR": 1, "es_ES": 1, "it_IT": 1, "nl_BE": 1, "pl_PL": 0.5}
LINKING_WORDS = ("of", "and", "the", "for", "in", "with", "to", "on", "a", "from", "by", "at")
_PRIME = 1_000_003  # longer than any list, so stepping by it visits every word once
_SYLLABLE_BREAK = re.compile(r"(?<=[aeiouy])(?=[^aeiouy])")

Words = tuple[str, ...]
Author = tuple[str, str, str]  # first name, middle initial, surname


def split(text: str) -> Words:
    """Read a list that is written as one comma-separated string."""
    return tuple(item.strip() for item in text.split(","))


def _provider(topic: str, locale: str) -> Any:
    return import_module(f"faker.providers.{topic}.{locale}").Provider


@cache
def names(locale: str, kind: str) -> Words:
    """List the `first_names_male`, `first_names_female` or `last_names` of a locale."""
    return tuple(sorted(set(getattr(_provider("person", locale), kind))))


@cache
def words(locale: str) -> Words:
    provider = _provider("lorem", locale)
    found = set(provider.word_list).union(*(provider.parts_of_speech.get(part, ()) for part in ("noun", "adjective")))
    return tuple(sorted({word.lower() for word in found if len(word) > 2 and word.isalpha()}))


@cache
def jargon() -> Words:
    """List long technical and commercial words."""
    provider = _provider("company", "en_US")
    phrases = [*provider.catch_phrase_words, *provider.bsWords, jobs()]
    found = {word.lower() for group in phrases for phrase in group for word in re.findall(r"[\w-]{4,}", phrase)}
    return tuple(sorted(found))


@cache
def jobs() -> Words:
    return tuple(sorted(_provider("job", "en_US").jobs))


@cache
def countries() -> Words:
    return tuple(sorted(name for name in _provider("address", "en_US").countries if len(name) < 14))


@cache
def _halves(known: Words) -> tuple[Words, Words]:
    cuts = [(word, cut.start()) for word in known if word.isalpha() for cut in _SYLLABLE_BREAK.finditer(word)]
    heads = {word[:cut] for word, cut in cuts if 2 <= cut <= 6}
    tails = {word[cut:] for word, cut in cuts if 2 <= len(word) - cut <= 5}
    return tuple(sorted(heads)), tuple(sorted(tails))


class Lexicon:
    """Draws from `size` words with Zipf frequencies: the known ones in a random order, then splices of their halves."""

    def __init__(self, dice: Dice, known: Words, *, size: float, head: float) -> None:
        self._dice = dice
        self._known = known
        self._heads, self._tails = _halves(known)
        self._offset = dice.getrandbits(20)
        self._rank = dice.zipf(size, head)

    def __call__(self) -> str:
        rank = self._rank()
        step = rank * _PRIME + self._offset
        if rank < len(self._known):
            return self._known[step % len(self._known)]
        tail, head = divmod(step, len(self._heads))
        return self._heads[head] + self._tails[tail % len(self._tails)]

    def phrase(self, length: int, linking: float = 0.0) -> list[str]:
        """Draw `length` words, with a linking word in about the share `linking` of the gaps."""
        found: list[str] = []
        for _ in range(length):
            if found and self._dice.random() < linking:
                found.append(self._dice.skewed(LINKING_WORDS))
            found.append(self())
        return found

    def title(self, length: int, linking: float = 0.0) -> Words:
        """Draw a phrase whose main words are capitalised."""
        return tuple([word if word in LINKING_WORDS else word.capitalize() for word in self.phrase(length, linking)])


class Language:
    """The vocabularies of one task."""

    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self.locale = dice.weighted(NAME_LOCALES)
        self._word_locale = dice.weighted(WORD_LOCALES)

    def first_names(self, sex: str) -> Lexicon:
        known = names(self.locale, "first_names_male" if sex == "M" else "first_names_female")
        return Lexicon(self._dice, known, size=self._dice.log_uniform(300, 2500), head=self._dice.log_uniform(3, 30))

    def authors(self, count: float) -> Callable[[], Author]:
        """Make a sampler of `count` persons, a few of whom are drawn far more often than the rest."""
        dice, first, last = self._dice, {sex: self.first_names(sex) for sex in "MF"}, self.surnames()
        rank = dice.zipf(count, max(2, count / dice.log_uniform(10, 300)))

        @cache
        def person(_: int) -> Author:
            return first[dice.pick("MF")](), dice.code("@") if dice.chance(0.4) else "", last()

        return lambda: person(rank())

    def surnames(self) -> Lexicon:
        # In one task out of twelve a handful of surnames covers most people, as in Korea or Vietnam.
        size, head = (600, 1.5) if self._dice.chance(0.08) else (80_000, self._dice.log_uniform(6, 80))
        return Lexicon(self._dice, names(self.locale, "last_names"), size=size, head=head)

    def proper_names(self) -> Lexicon:
        """Make the distinctive words of places, brands and companies."""
        known = names(self._dice.weighted(NAME_LOCALES), "last_names")
        return Lexicon(self._dice, known, size=300_000, head=self._dice.log_uniform(30, 3000))

    def common_words(self) -> Lexicon:
        size = self._dice.log_uniform(2000, 30_000)
        return Lexicon(self._dice, words(self._word_locale), size=size, head=self._dice.log_uniform(3, 40))

    def terms(self, size: float = 6000) -> Lexicon:
        """Make the vocabulary of one trade or science."""
        return Lexicon(self._dice, jargon(), size=size, head=self._dice.log_uniform(2, 20))
