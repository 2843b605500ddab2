"""Free text about a subject: listings, reports and profiles, which are reposted, edited or written afresh."""

from collections.abc import Hashable
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import join, write_category
from training.worlds.style import Style
from training.worlds.vocabulary import Words
from training.worlds.world import Column, Kind, World


class Topic(NamedTuple):
    label: str
    terms: Words


class Subject(NamedTuple):
    name: str
    topic: Topic
    facts: Words
    sentences: Words


class Descriptions(World[Subject]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self.typos = dice.log_uniform(0.1, 1)
        self._words, self._names = self.language.common_words(), self.language.proper_names()
        self._terms = self.language.terms(30_000)
        self._topics = [
            Topic(self._words(), tuple(self._terms.phrase(15))) for _ in range(int(dice.log_uniform(2, 5 + size / 8)))
        ]
        self._length = dice.log_uniform(1.5, 6)
        self._rewritten = dice.pick((0, dice.random(), 1))
        self._named = dice.pick((0, 0.7, 1, 1))
        self._templates = dice.rate(0.5, 0.2, 0.8)
        # Drawing every word afresh would be slow, so sentences are built from a stock of turns of phrase.
        self._phrases = [" ".join(self._words.phrase(dice.between(1, 3), 0.7)) for _ in range(50 + min(size, 5000))]
        self._boilerplate = [join(*self._words.phrase(dice.between(5, 14), 0.5)).capitalize() + "." for _ in range(6)]
        self.columns = [Column("description", Kind.TEXT, self._write, core=True)]
        self.columns += self.optional(
            (0.25, Column("title", Kind.TEXT, lambda s, _: join(s.name, *dice.subset(s.facts[:3], 0.5)))),
            (0.2, Column("category", Kind.CATEGORY, lambda s, style: write_category(s.topic.label, style))),
        )

    def invent(self) -> Subject:
        topic = self.dice.skewed(self._topics)
        facts = tuple([self._fact() for _ in range(3 + round(self._length * self.dice.uniform(0.8, 2)))])
        return Subject(" ".join(self._names.phrase(self.dice.between(1, 2))), topic, facts, self._tell(topic, facts))

    def sibling(self, entity: Subject) -> Subject:
        dice = self.dice
        name = join(entity.name.split()[0] if dice.chance(0.4) else "", self._names())
        renewed = {fact: self._fact() for fact in (*entity.facts[:2], *dice.subset(entity.facts[2:], 0.5))}
        facts = tuple([renewed.get(fact, fact) for fact in entity.facts])
        if not dice.chance(self._templates):
            return Subject(name, entity.topic, facts, self._tell(entity.topic, facts))
        refilled = [" ".join([renewed.get(word, word) for word in sentence.split()]) for sentence in entity.sentences]
        return Subject(name, entity.topic, facts, tuple(refilled))

    def identity(self, entity: Subject) -> Hashable:
        return entity.facts

    def change(self, entity: Subject) -> Subject:
        return entity._replace(sentences=entity.sentences + self._tell(entity.topic, (self._fact(), self._fact())))

    def _fact(self) -> str:
        draw = self.dice.random()
        if draw < 0.2:
            return str(int(self.dice.log_uniform(2, 5000)))
        return self._names() if draw < 0.55 else self._terms()

    def _tell(self, topic: Topic, facts: Words) -> Words:
        """Weave the facts, two to a sentence, into common phrases and the topic's terms."""
        skewed, phrases = self.dice.skewed, self._phrases
        return tuple(
            [
                join(skewed(phrases), facts[at], skewed(topic.terms), skewed(phrases), *facts[at + 1 : at + 2])
                for at in range(0, len(facts), 2)
            ]
        )

    def _write(self, subject: Subject, style: Style) -> str:
        dice, kept = self.dice, style.pick("coverage", (0.6, 0.8, 1, 1))
        if dice.chance(self._rewritten):
            facts = [subject.facts[0], *dice.subset(subject.facts[1:], kept * 0.9), self._fact()]
            sentences = list(self._tell(subject.topic, tuple(dice.sample(facts, len(facts)))))
        else:
            sentences = [subject.sentences[0], *dice.subset(subject.sentences[1:], kept)]
        if dice.chance(self._named):
            sentences[0] = f"{subject.name} is {sentences[0]}"
        text = " ".join([f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences])
        return f"{text} {style.pick('closing', self._boilerplate)}" if style.does("boilerplate", 0.3) else text
