"""Read the word lists in `words/`. Each file opens with comment lines that give its source and licence."""

from functools import cache
from pathlib import Path


def lines(name: str) -> list[str]:
    """The entries of a list, in order."""
    text = (Path(__file__).parent / "words" / f"{name}.txt").read_text(encoding="utf-8")
    return text.partition("\n\n")[2].splitlines()


@cache
def word_set(name: str) -> frozenset[str]:
    """A list with one entry on each line."""
    return frozenset(lines(name))


@cache
def spellings(name: str) -> dict[str, str]:
    """From every spelling to the chosen one, for a list whose lines read `chosen: other, other`."""
    entries = (line.split(": ") for line in lines(name))
    return {spelling: chosen for chosen, others in entries for spelling in others.split(", ")}
