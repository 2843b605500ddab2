"""The structure of a task: which sources mention each entity, and how often."""

from collections.abc import Callable
from dataclasses import dataclass

from training.worlds.dice import Dice

Repeats = Callable[[], int]


@dataclass(frozen=True)
class Plan:
    """`clusters` has, for each entity, the source of each of its records. A `reference` source is nearly clean."""

    shape: str
    link: bool
    sources: int
    clusters: list[list[int]]
    reference: int | None = None


def draw_rows(dice: Dice) -> int:
    return round(dice.log_uniform(3, 60) if dice.chance(0.12) else dice.log_uniform(100, 6000))


def draw_plan(dice: Dice, rows: int, match_rate: float | None) -> Plan:
    link = dice.chance(0.5)
    rate = _match_rate(dice, link) if match_rate is None else match_rate
    if link:
        return _link(dice, rows, rate)
    if dice.chance(0.2):
        sizes = _sizes(dice, rows, dice.between(2, 6))
        return Plan("union", False, len(sizes), _spread(dice, sizes, [_once] * len(sizes), rate))
    return _dedupe(dice, rows, rate)


def _match_rate(dice: Dice, link: bool) -> float:
    band = dice.weighted({"none": 12, "few": 25, "many": 63})
    if band == "many":
        return 1.0 if dice.chance(0.35 if link else 0.15) else dice.uniform(0.1, 1)
    return dice.log_uniform(0.005, 0.1) if band == "few" else 0.0


def _once() -> int:
    return 1


def _repeats(dice: Dice, shape: str, rows: int) -> Repeats:
    if shape == "pairs":
        return _once
    if shape == "geometric":
        again = dice.uniform(0.15, 0.6) if dice.chance(0.7) else dice.uniform(0.6, 0.9)
        return lambda: dice.geometric(again)
    exponent, most = dice.uniform(0.6, 1.6), max(2, min(rows // 6, 250))
    return lambda: int((1 - dice.random() * (1 - (most + 1) ** -exponent)) ** (-1 / exponent))


def _dedupe(dice: Dice, rows: int, rate: float) -> Plan:
    shape = dice.weighted({"pairs": 3, "geometric": 5, "heavy": 2.5})
    repeats = _repeats(dice, shape, rows)
    clusters = []
    while rows:
        size = min(rows, 1 + repeats() if dice.chance(rate) else 1)
        clusters.append([0] * size)
        rows -= size
    # Mostly one source; otherwise records come at random from a few, like files that were appended over the years.
    sources = 1 if dice.chance(0.65) else dice.between(2, 8)
    return Plan(shape, False, sources, [[dice.skewed(range(sources)) for _ in cluster] for cluster in clusters])


def _link(dice: Dice, rows: int, rate: float) -> Plan:
    sizes = _sizes(dice, rows, 2 if dice.chance(0.85) else dice.between(3, 5))
    shape = dice.weighted({"one-to-one": 6, "many-to-one": 2.8, "many-to-many": 1.2})
    repeats: list[Repeats] = [_once] * len(sizes)
    reference = None
    if shape != "one-to-one" and rate:
        again = dice.log_uniform(0.05, 0.7)
        repeat = _repeats(dice, "heavy", min(sizes)) if dice.chance(0.2) else lambda: dice.geometric(again)
        repeats = [repeat] * len(sizes)
    if shape == "many-to-one":
        reference = dice.pick((0, len(sizes) - 1))
        repeats[reference] = _once
    return Plan(shape, True, len(sizes), _spread(dice, sizes, repeats, rate), reference)


def _sizes(dice: Dice, rows: int, sources: int) -> list[int]:
    """Share the rows among the sources, smallest first; none is empty."""
    sources = min(sources, rows)
    imbalance = dice.weighted({1.0: 3, dice.uniform(1, 2): 3, dice.log_uniform(2, 30): 4})
    weights = [imbalance ** (source / (sources - 1)) for source in range(sources)]
    sizes = [1 + int((rows - sources) * weight / sum(weights)) for weight in weights]
    sizes[-1] += rows - sum(sizes)
    return sizes


def _spread(dice: Dice, sizes: list[int], repeats: list[Repeats], rate: float) -> list[list[int]]:
    """Fill the sources from the smallest up, giving the share `rate` of each one's entities to larger sources too."""
    room = list(sizes)
    coverage = dice.uniform(0.3, 1)
    strangers_repeat = dice.chance(0.5)
    clusters = []
    for source in range(len(sizes)):
        while room[source]:
            larger = [other for other in range(source + 1, len(sizes)) if room[other]] if dice.chance(rate) else []
            partners = larger and ([other for other in larger if dice.chance(coverage)] or [dice.pick(larger)])
            cluster = []
            for member in [source, *partners]:
                count = min(room[member], repeats[member]() if partners or strangers_repeat else 1)
                cluster += [member] * count
                room[member] -= count
            clusters.append(cluster)
    return clusters
