"""The random draws that every part of a task shares."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from string import ascii_uppercase
from typing import TypeVar

T = TypeVar("T")


class Dice(Random):
    """A seeded generator. `pick` and `between` are several times faster than `choice` and `randint`."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def skewed(self, options: Sequence[T]) -> T:
        """Pick one option, favouring the early ones."""
        return options[int(self.random() ** 2.5 * len(options))]

    def other(self, options: Sequence[T], current: T) -> T:
        return self.pick([option for option in options if option != current])

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, probabilities: Mapping[T, float]) -> list[T]:
        """Keep each key with its own probability."""
        return [key for key, probability in probabilities.items() if self.random() < probability]

    def replace_one(self, items: tuple[T, ...], new: T) -> tuple[T, ...]:
        at = int(self.random() * len(items))
        return (*items[:at], new, *items[at + 1 :])

    def subset(self, items: Sequence[T], share: float) -> list[T]:
        """Keep about `share` of the items, in their order."""
        random = self.random
        return [item for item in items if random() < share]

    def between(self, low: int, high: int) -> int:
        """Draw an integer, both ends included."""
        return low + int(self.random() * (high - low + 1))

    def log_uniform(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.random())

    def rate(self, prevalence: float, low: float, high: float) -> float:
        """Draw how often something happens in a task: never, unless the task is among the `prevalence` that have it."""
        return self.log_uniform(low, high) if self.random() < prevalence else 0.0

    def geometric(self, again: float) -> int:
        """Count from one, going on with probability `again`."""
        count = 1
        while self.random() < again:
            count += 1
        return count

    def digits(self, count: int) -> str:
        return str(self.getrandbits(64) % 10**count).zfill(count)

    def code(self, pattern: str) -> str:
        """Fill a pattern in which `#` is a digit and `@` a letter."""
        random = self.random
        return "".join(
            [
                "0123456789"[int(random() * 10)] if c == "#" else ascii_uppercase[int(random() * 26)] if c == "@" else c
                for c in pattern
            ]
        )

    def zipf(self, size: float, head: float) -> Callable[[], int]:
        """Make a sampler of ranks below `size` by the Zipf-Mandelbrot law; about `head` ranks share the top."""
        power = self.pick((-1, 1)) * self.uniform(0.01, 0.2)
        low = head**power
        span = (max(1, int(size)) + head) ** power - low
        random, inverse = self.random, 1 / power
        return lambda: int((low + span * random()) ** inverse - head)
