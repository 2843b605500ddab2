"""Score the candidates without labels, in rounds.

Each round describes the table as the last round's beliefs show it, and asks the prior again. This is EM, with the
E-step learnt from many other tables. The early rounds judge each pair by its own evidence; the late ones look again at
the doubtful pairs, in the light of what is now believed of their neighbours.
"""

from collections.abc import Callable, Sequence
from enum import Enum

import numpy as np

from samewise.candidates import Candidates
from samewise.compare import Comparison
from samewise.compare.fields import LEVEL
from samewise.compare.whole import SHARED_MEASURES
from samewise.compiled import Array, Workers, kernel
from samewise.scoring import statistics as describe
from samewise.scoring.mixture import Mixture, level_shares
from samewise.scoring.network import Network
from samewise.scoring.omissions import omissions
from samewise.scoring.rivals import LEAD, SHARED_CONTEXT, SIDE_CONTEXT, best_two, context, neighbourhoods
from samewise.scoring.statistics import Statistics, sigmoid
from samewise.tokenise.rarity import most_bits


class Reach(Enum):
    """Which pairs a round scores."""

    SAMPLE = "sample"
    ALL = "all"
    DOUBTFUL = "doubtful"


ROUNDS = (Reach.SAMPLE, Reach.ALL, Reach.DOUBTFUL, Reach.DOUBTFUL)
_SAMPLE_PAIRS = 40_000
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


class Scoring:
    """The candidates of one run, their evidence, and the current log odds that each is a match."""

    def __init__(self, comparison: Comparison, candidates: Candidates, *, across: bool, workers: Workers) -> None:
        self.records, self.a, self.b = comparison.records, candidates.a, candidates.b
        self._across, self._strict, self._workers = across, candidates.strict, workers
        self.evidence = comparison(self.a, self.b)
        self.similarity = self.evidence.similarity()
        self.log_odds: Array = 12 * (self.similarity - np.float32(0.55))
        belief = sigmoid(self.log_odds)
        self.graph = neighbourhoods(len(self.records), self.a, self.b, self.similarity)
        self._context = context(self.graph, self.a, self.b, np.arange(len(self.a)), self.similarity, belief, workers)

        # The sample is every pair of every n-th record, so that those records' best partners are all in it.
        stride = 1 if len(self.a) <= _SAMPLE_PAIRS else -(-2 * len(self.a) // _SAMPLE_PAIRS)
        self._sample_records = np.arange(0, len(self.records), stride)
        chosen = np.zeros(len(self.records), bool)
        chosen[::stride] = True
        self.sample = np.flatnonzero(chosen[self.a] | chosen[self.b])[: 10 * _SAMPLE_PAIRS]
        fields = self.evidence.fields[self.sample]
        self._levels = np.ascontiguousarray(fields[:, :, LEVEL])
        self._descriptions = describe.describe_fields(comparison)
        self.free_mixture = Mixture.fit(
            self._levels, belief[self.sample], self.similarity[self.sample], steps=20, anchored=False
        )
        self._fixed_shares = np.dstack(
            [
                describe.chance_shares(comparison, across),
                describe.shares_given_the_rest(fields, len(self.records)),
                np.exp(self.free_mixture.log_shares[:, :, 0]),
            ]
        )
        self._best_similarities = best_two(self.graph, self._sample_records, self.similarity)

    def _class_weights(self) -> Array:
        """For the sample, how far each pair is a match, and how far a near miss."""
        belief, similarity = sigmoid(self.log_odds[self.sample]), self.similarity[self.sample]
        return np.vstack([belief, (1 - belief) * sigmoid(12 * (similarity - np.float32(0.5)))])

    def learn(self) -> Statistics:
        """Describe the table as the current log odds show it."""
        weights, similarity = self._class_weights(), self.similarity[self.sample]
        belief = weights[0]
        matches = float(belief.sum())
        shares = np.dstack([level_shares(self._levels, np.vstack([weights, 1 - belief])), self._fixed_shares])
        mean = ((belief * similarity).sum() + 0.7) / (matches + 1)
        spread = np.sqrt(((belief * (similarity - mean) ** 2).sum() + 0.03) / (matches + 1))
        free = sigmoid(self.free_mixture.log_odds(self._levels))
        records, source = len(self.records), self.records.source
        table = [
            self._across, self._strict, most_bits(records) / 12, np.log1p(matches) / 6, np.log(len(shares)) / 2,
            mean, 4 * spread, ((belief * belief).sum() + 0.5) / (matches + 1), (weights[1].sum() + 0.5) / (weights.sum() + 1),
            2 * (belief * free).sum() / (matches + free.sum() + 1), ((free * free).sum() + 0.5) / (free.sum() + 1),
        ]  # fmt: skip
        best_beliefs = best_two(self.graph, self._sample_records, sigmoid(self.log_odds))
        return Statistics(
            describe.field_measures(self._descriptions, shares, matches),
            describe.source_measures(
                source[self._sample_records], np.bincount(source), best_beliefs, self._best_similarities
            ),
            np.array(table, np.float32),
            Mixture.fit(self._levels, belief, similarity, steps=5, anchored=True),
        )

    def pairs(self, reach: Reach) -> Array:
        """The numbers of the pairs that a round scores."""
        if reach is Reach.DOUBTFUL:
            return np.flatnonzero(np.abs(self.log_odds) < _SETTLED)
        return self.sample if reach is Reach.SAMPLE else np.arange(len(self.a))

    def inputs(self, statistics: Statistics, reach: Reach, pairs: Array) -> Callable[[slice], tuple[Array, Array]]:
        """A function from a slice of `pairs` to their bytes for the network, and the bytes of their fields."""
        late: list[tuple[Array, int]] = []
        if reach is Reach.DOUBTFUL:
            score = _unit(self.log_odds, 10)
            around = context(self.graph, self.a, self.b, pairs, score, sigmoid(self.log_odds), self._workers)
            lacks = omissions(
                self.records, self.a, self.b, self.evidence.lacking, self._class_weights(), self.sample, pairs
            )
            late = [((score[pairs, None] * 255).astype(np.uint8), 1), (around, SHARED_CONTEXT), (lacks, 0)]

        def of(part: slice) -> tuple[Array, Array]:
            some = pairs[part]
            a, b, fields, around = (
                self.a[some],
                self.b[some],
                self.evidence.fields.take(some, axis=0),
                self._context.take(some, axis=0),
            )
            levels = np.ascontiguousarray(fields[:, :, LEVEL])
            anchored, free = statistics.mixture.log_odds(levels), self.free_mixture.log_odds(levels)
            opinions = np.column_stack([_unit(anchored, 20), _unit(anchored, 5), _unit(free, 12), a == b]) * 255
            sources = statistics.sources.take(self.records.source[np.column_stack([a, b])], axis=0)
            blocks = [
                (self.evidence.measures.take(some, axis=0), SHARED_MEASURES), (around, SHARED_CONTEXT), (opinions.astype(np.uint8), 4),
                (sources.reshape(len(some), 2 * sources.shape[2]), 0), *((block[part], shared) for block, shared in late),
            ]  # fmt: skip
            # The side with the stronger rival goes first, so that the order of the files does not matter.
            flip = around[:, SHARED_CONTEXT + LEAD] > around[:, SHARED_CONTEXT + SIDE_CONTEXT + LEAD]
            out, at = np.empty((len(some), sum(block.shape[1] for block, _ in blocks)), np.uint8), 0
            for block, shared in blocks:
                _place(block, shared, flip, at, out)
                at += block.shape[1]
            return out, fields

        return of

    def advance(self, statistics: Statistics, reach: Reach, network: Network) -> None:
        """Play one round. A late round adds a correction to the log odds; an early one replaces them."""
        pairs, adapted = self.pairs(reach), network.adapt(statistics)
        inputs = self.inputs(statistics, reach, pairs)
        result = np.concatenate(self._workers.batches(lambda part: adapted(*inputs(part)), len(pairs), _BATCH))
        self.log_odds[pairs] = result + self.log_odds[pairs] if reach is Reach.DOUBTFUL else result

    def play(self, prior: Sequence[Network]) -> list[Statistics]:
        """Play all the rounds, and return what each learnt."""
        learnt = []
        for reach, network in zip(ROUNDS, prior, strict=True):
            learnt.append(self.learn())
            self.advance(learnt[-1], reach, network)
        return learnt
