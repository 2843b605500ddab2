"""Mistakes in a single value. Each takes a value that is not empty, and may leave it as it is."""

from collections.abc import Callable

from training.worlds.dice import Dice
from training.worlds.formats import shorten
from training.worlds.vocabulary import split
from training.worlds.world import Kind

Error = Callable[[str, Dice], str]

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "1234567890")
_NEIGHBOURS = {key: row[max(0, i - 1) : i] + row[i + 1 : i + 2] for row in _KEY_ROWS for i, key in enumerate(row)}
_STRAY_WORDS = split("the, new, inc, (old), c/o, see note, *, -, etc, no., and, (2), ?, dup, &amp;, ...")


def _both_ways(text: str) -> list[tuple[str, str]]:
    pairs = [item.split() for item in split(text)]
    return [(a, b) for a, b in pairs] + [(b, a) for a, b in pairs]


_LOOKALIKES = _both_ways("rn m, l 1, l i, O 0, o 0, S 5, B 8, cl d, e c, h b, u v, n u, g q, D O, 1 7, 3 8, 5 6, t f")
_SOUNDALIKES = _both_ways(
    "ph f, c k, ck k, s z, ie y, i y, ee ea, ei ie, ou o, ll l, tt t, nn n, ss s, rr r, mm m, th t, sch sh, v w, "
    "an en, er ar, on en, e a, o u, ai ay, x ks, d t, b p, g j, Mc Mac, C K"
)


def keyboard(value: str, dice: Dice) -> str:
    at = dice.between(0, len(value) - 1)
    key = value[at]
    slip = dice.random()
    if slip < 0.25:
        return value[:at] + value[at + 1 :]
    if slip < 0.45:
        return value[:at] + value[at + 1 : at + 2] + key + value[at + 2 :]
    near = dice.pick(_NEIGHBOURS.get(key.lower(), key) if dice.chance(0.7) or key.isdigit() else "aeiounrstlhdcm")
    near = near.upper() if key.isupper() else near
    if slip < 0.75:
        return value[:at] + near + value[at + 1 :]
    return value[: at + 1] + dice.pick((key, near)) + value[at + 1 :]


def wrong_digit(value: str, dice: Dice) -> str:
    places = [at for at, c in enumerate(value) if c.isdigit()]
    if not places:
        return keyboard(value, dice)
    at = dice.pick(places)
    if at + 1 in places and dice.chance(0.3):
        return value[:at] + value[at + 1] + value[at] + value[at + 2 :]
    return value[:at] + dice.digits(1) + value[at + 1 :]


def _confusing(pairs: list[tuple[str, str]]) -> Error:
    def confuse(value: str, dice: Dice) -> str:
        possible = [pair for pair in pairs if pair[0] in value]
        if not possible:
            return value
        old, new = dice.pick(possible)
        start = max(value.find(old, dice.between(0, len(value))), value.find(old))
        return value[:start] + new + value[start + len(old) :]

    return confuse


misread = _confusing(_LOOKALIKES)
mishear = _confusing(_SOUNDALIKES)


def garble(value: str, dice: Dice) -> str:
    for _ in range(dice.between(2, 3)):
        value = dice.pick((keyboard, mishear, misread))(value, dice) or value
    return value


def respace(value: str, dice: Dice) -> str:
    gaps = [at for at, c in enumerate(value) if c in " -"]
    if gaps and dice.chance(0.65):
        at = dice.pick(gaps)
        return value[:at] + dice.pick(("", "", "-" if value[at] == " " else " ")) + value[at + 1 :]
    at = dice.between(1, len(value))
    return f"{value[:at]} {value[at:]}"


def truncate(value: str, dice: Dice) -> str:
    return value[: max(3, int(len(value) * dice.uniform(0.5, 0.95)))]


def recase(value: str, dice: Dice) -> str:
    return dice.pick((str.upper, str.lower, str.title))(value)


def _on_words(edit: Callable[[list[str], int, Dice], list[str]], least: int) -> Error:
    def error(value: str, dice: Dice) -> str:
        words = value.split()
        return " ".join(edit(words, dice.between(0, len(words) - 1), dice)) if len(words) >= least else value

    return error


drop_word = _on_words(lambda words, at, _: words[:at] + words[at + 1 :], 3)
add_word = _on_words(lambda words, at, dice: [*words[: at + 1], dice.pick(_STRAY_WORDS), *words[at + 1 :]], 1)
reorder = _on_words(lambda words, at, _: words[at or 1 :] + words[: at or 1], 2)
abbreviate = _on_words(lambda words, at, _: [*words[:at], shorten(words[at]), *words[at + 1 :]], 1)

_TYPOS: dict[Error, float] = {keyboard: 6, mishear: 2, misread: 1, garble: 1, respace: 1, truncate: 0.7, recase: 0.7}
ERRORS: dict[Kind, dict[Error, float]] = {
    Kind.NAME: {**_TYPOS, mishear: 3, drop_word: 0.3, add_word: 0.2, reorder: 0.3, abbreviate: 0.3},
    Kind.TEXT: {**_TYPOS, truncate: 1.5, respace: 2, drop_word: 3, add_word: 1, reorder: 1, abbreviate: 2},
    Kind.CODE: {wrong_digit: 6, keyboard: 2, misread: 1, truncate: 0.4, respace: 0.3},
    Kind.CATEGORY: {keyboard: 1, recase: 1},
}
