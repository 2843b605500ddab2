"""Score the candidates without labels, in rounds.

Each round describes the table as the last round's beliefs show it, and asks the prior again. This is EM, with the
E-step learnt from many other tables. The early rounds judge each pair by its own evidence; the late ones look again at
the doubtful pairs, in the light of what is now believed of their neighbours.
"""

from collections.abc import Callable, Sequence
from enum import Enum

import numpy as np

from samewise.candidates import Candidates
from samewise.candidates.closure import implied_pairs
from samewise.compare import Comparison
from samewise.compare.fields import LEVEL
from samewise.compare.glance import glance
from samewise.compare.whole import SHARED_MEASURES, SIDE_MEASURES
from samewise.compiled import Array, Workers, kernel
from samewise.scoring.network import Network
from samewise.scoring.omissions import omissions
from samewise.scoring.rivals import LEAD, SHARED_CONTEXT, SIDE_CONTEXT, context, neighbourhoods
from samewise.scoring.sample import Sample, choose_sample, first_guess
from samewise.scoring.statistics import Statistics, sigmoid
from samewise.scoring.triage import Triage


class Reach(Enum):
    """Which pairs a round scores."""

    SAMPLE = "sample"
    ALL = "all"
    DOUBTFUL = "doubtful"


ROUNDS = (Reach.SAMPLE, Reach.ALL, Reach.DOUBTFUL, Reach.DOUBTFUL)
_SETTLED = 6.5
"""Log odds beyond this, either way, are not looked at again."""
_BATCH = 16_384


@kernel
def _place(block: Array, shared: int, flip: Array, at: int, out: Array) -> None:
    """Copy bytes laid out as shared, side a, side b to `out[:, at:]`, with the sides swapped where `flip` holds."""
    width = (block.shape[1] - shared) // 2
    for pair in range(len(block)):
        for column in range(shared):
            out[pair, at + column] = block[pair, column]
        first, second = shared + width * flip[pair], shared + width * (1 - flip[pair])
        for column in range(width):
            out[pair, at + shared + column] = block[pair, first + column]
            out[pair, at + shared + width + column] = block[pair, second + column]


def _unit(log_odds: Array, span: float) -> Array:
    """Log odds from -span to span as 0 to 1."""
    unit: Array = np.clip(log_odds / (2 * span) + 0.5, 0, 1)
    return unit


def _inserted(array: Array, at: int, more: Array) -> Array:
    return np.concatenate([array[:at], more, array[at:]])


class Scoring:
    """Pairs `a` and `b`, and the current log odds that each is a match.

    The first pairs have `evidence`; any after them were settled at a glance.
    """

    def __init__(
        self, comparison: Comparison, candidates: Candidates, *, across: bool, workers: Workers, triage: bool = True
    ) -> None:
        """Compare the candidates. With `triage`, a large table's wait until its sample has been scored."""
        self.records, self.comparison, self.across, self._workers = comparison.records, comparison, across, workers
        self.a, self.b, records = candidates.a, candidates.b, len(self.records)
        self.sampled, stride = choose_sample(candidates, records)
        self._waiting: tuple[Candidates, Array] | None = None
        if triage and candidates.strict and len(candidates) > 2 * len(self.sampled):
            self._waiting = candidates, self.sampled
            self.a, self.b, self.sampled = self.a[self.sampled], self.b[self.sampled], np.arange(len(self.sampled))
        self.evidence = comparison(self.a, self.b)
        similarity, some = self.evidence.similarity(), self.sampled
        self.log_odds = first_guess(similarity)
        self.sample = Sample(
            comparison,
            self.a[some],
            self.b[some],
            self.evidence.fields[some],
            similarity[some],
            stride=stride,
            across=across,
            strict=candidates.strict,
        )
        # A strict search leaves out most rivals, so there the early rounds do without them.
        self._rivals = None if candidates.strict else self._rivals_of(np.arange(len(self.a)))

    def _rivals_of(self, pairs: Array) -> Array:
        similarity = self.evidence.similarity()
        graph = neighbourhoods(len(self.records), self.a, self.b, similarity, np.ones(len(self.a), bool))
        return context(graph, self.a, self.b, pairs, similarity, sigmoid(first_guess(similarity)), self._workers)

    def _sample_belief(self) -> Array:
        return sigmoid(self.log_odds[self.sampled])

    def learn(self) -> Statistics:
        """Describe the table as the current log odds show it."""
        return self.sample.statistics(self._sample_belief())

    def pairs(self, reach: Reach) -> Array:
        """The numbers of the pairs that a round scores."""
        if reach is Reach.DOUBTFUL:
            return np.flatnonzero(np.abs(self.log_odds) < _SETTLED)
        return self.sampled if reach is Reach.SAMPLE else np.arange(len(self.a))

    def inputs(self, statistics: Statistics, reach: Reach, pairs: Array) -> Callable[[slice], tuple[Array, Array]]:
        """A function from a slice of `pairs` to their bytes for the network, and the bytes of their fields."""
        late: list[tuple[Array, int]] = []
        if reach is Reach.DOUBTFUL:
            belief, score = sigmoid(self.log_odds), _unit(self.log_odds + _SETTLED - 9, 9)
            graph = neighbourhoods(len(self.records), self.a, self.b, score, self.log_odds > -_SETTLED)
            around = context(graph, self.a, self.b, pairs, score, belief, self._workers)
            weights = self.sample.class_weights(self._sample_belief())
            lacks = omissions(self.records, self.a, self.b, self.evidence.lacking, weights, self.sampled, pairs)
            late = [((score[pairs, None] * 255).astype(np.uint8), 1), (around, SHARED_CONTEXT), (lacks, 0)]

        def of(part: slice) -> tuple[Array, Array]:
            some = pairs[part]
            a, b, around = (
                self.a[some],
                self.b[some],
                np.zeros((len(some), SHARED_CONTEXT + 2 * SIDE_CONTEXT), np.uint8),
            )
            fields, measures = self.evidence.fields.take(some, axis=0), self.evidence.measures.take(some, axis=0)
            if self._rivals is not None:
                around = self._rivals.take(some, axis=0)
            levels = np.ascontiguousarray(fields[:, :, LEVEL])
            anchored, free = statistics.mixture.log_odds(levels), self.sample.free_mixture.log_odds(levels)
            opinions = np.column_stack([_unit(anchored, 20), _unit(anchored, 5), _unit(free, 12), a == b]) * 255
            sources = statistics.sources.take(self.records.source[np.column_stack([a, b])], axis=0)
            blocks = [
                (measures, SHARED_MEASURES), (around, SHARED_CONTEXT), (opinions.astype(np.uint8), 4),
                (sources.reshape(len(some), 2 * sources.shape[2]), 0), *((block[part], shared) for block, shared in late),
            ]  # fmt: skip
            # The side with the stronger rival, or else the less covered one, goes first: the files' order must not matter.
            a_rank, b_rank = (
                around[:, SHARED_CONTEXT + side * SIDE_CONTEXT + LEAD] * np.int32(256)
                + measures[:, SHARED_MEASURES + side * SIDE_MEASURES]
                for side in range(2)
            )
            flip = a_rank > b_rank
            out, at = np.empty((len(some), sum(block.shape[1] for block, _ in blocks)), np.uint8), 0
            for block, shared in blocks:
                _place(block, shared, flip, at, out)
                at += block.shape[1]
            return out, fields

        return of

    def _score(self, statistics: Statistics, reach: Reach, committee: Sequence[Network], pairs: Array) -> Array:
        members, inputs = [network.adapt(statistics) for network in committee], self.inputs(statistics, reach, pairs)

        def vote(part: slice) -> Array:
            found = inputs(part)
            votes: Array = np.mean([member(*found) for member in members], axis=0)
            return votes

        return np.concatenate(self._workers.batches(vote, len(pairs), _BATCH))

    def _add(self, a: Array, b: Array, statistics: Statistics, committee: Sequence[Network]) -> None:
        """Compare and score more pairs. They go before those that were settled at a glance."""
        at = len(self.evidence.fields)
        pairs = at + np.arange(len(a))
        self.evidence += self.comparison(a, b)
        self.a, self.b = _inserted(self.a, at, a), _inserted(self.b, at, b)
        if self._rivals is not None:
            self._rivals = np.concatenate([self._rivals, self._rivals_of(pairs)])
        self.log_odds = _inserted(self.log_odds, at, self._score(statistics, Reach.ALL, committee, pairs))

    def _triage(self, candidates: Candidates, sampled: Array) -> tuple[Array, Array]:
        """Glance at the pairs that waited: drop the hopeless, accept the plain, and return the rest."""
        cells, row = self.records.cells, self.records.row

        def look(some: slice | Array) -> tuple[Array, Array]:
            return glance(cells, row.take(candidates.a[some]), row.take(candidates.b[some]), candidates.closeness[some])

        triage = Triage.fit(*look(sampled), self._sample_belief(), self.sample.similarity)
        verdict = np.concatenate(self._workers.batches(lambda part: triage(*look(part)), len(candidates), 4 * _BATCH))
        verdict[sampled] = -1
        doubtful, plain = np.flatnonzero(verdict == 0), np.flatnonzero(verdict == 1)
        self.a, self.b = np.append(self.a, candidates.a[plain]), np.append(self.b, candidates.b[plain])
        self.log_odds = np.append(self.log_odds, np.full(len(plain), _SETTLED + 0.5, np.float32))
        return candidates.a[doubtful], candidates.b[doubtful]

    def advance(self, statistics: Statistics, reach: Reach, committee: Sequence[Network]) -> None:
        """Play one round. A late round adds a correction to the log odds; an early one replaces them."""
        pairs, self.log_odds = self.pairs(reach), self.log_odds.copy()
        result = self._score(statistics, reach, committee, pairs)
        self.log_odds[pairs] = result + self.log_odds[pairs] if reach is Reach.DOUBTFUL else result
        if reach is Reach.ALL:
            if self._waiting:
                self._add(*self._triage(*self._waiting), statistics, committee)
                self._waiting = None
            implied = implied_pairs(self.a, self.b, sigmoid(self.log_odds), self.records.source, across=self.across)
            if len(implied[0]):
                self._add(*implied, statistics, committee)

    def play(self, prior: Sequence[Sequence[Network]]) -> list[Statistics]:
        """Play all the rounds, and return what each learnt."""
        learnt = []
        for reach, committee in zip(ROUNDS, prior, strict=True):
            learnt.append(self.learn())
            self.advance(learnt[-1], reach, committee)
        return learnt
