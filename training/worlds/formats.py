"""The ways in which sources write dates, numbers, codes and names."""

import re
from collections.abc import Sequence
from datetime import date
from zlib import crc32

from training.worlds.style import Style
from training.worlds.vocabulary import LINKING_WORDS, split

MONTHS = split("January, February, March, April, May, June, July, August, September, October, November, December")
NUMERALS = ("", *split("I, II, III, IV, V, VI, VII, VIII, IX, X, XI, XII"))
_DATES = (
    *("{0}-{1:02}-{2:02}",) * 5,
    *("{0}{1:02}{2:02}", "{2:02}/{1:02}/{0}", "{2:02}/{1:02}/{0}", "{1}/{2}/{0}", "{1:02}/{2:02}/{0}"),
    *("{2:02}.{1:02}.{0}", "{2} {3:.3} {0}", "{3} {2}, {0}"),
)
_PHONES = ("{}{}{}", "{}-{}-{}", "({}) {}-{}", "{} {} {}", "{}.{}.{}", "+1 {} {}{}", "0{}/{}{}", "{}-{}-{}", "{1}-{2}")
_PRICES = ("{:.2f}", "{:.2f}", "{:.2f}", "${:,.2f}", "{:.0f}", "{:.2f} EUR")
_CODE_BREAK = re.compile(r"(?<=[A-Z])(?=\d)")


def first_day(year: int) -> int:
    """Give the ordinal of New Year's Day; dates are kept as ordinals."""
    return date(year, 1, 1).toordinal()


def write_date(ordinal: int, style: Style) -> str:
    day = date.fromordinal(ordinal)
    return style.pick("date", _DATES).format(day.year, day.month, day.day, MONTHS[day.month - 1])


def write_year(year: int, style: Style) -> str:
    return f"{year % 100:02}" if style.does("short year", 0.08) else str(year)


def write_phone(digits: str, style: Style) -> str:
    return digits and style.pick("phone", _PHONES).format(digits[:3], digits[3:6], digits[6:])


def write_price(amount: float, style: Style) -> str:
    return style.pick("price", _PRICES).format(amount)


def write_code(code: str, style: Style) -> str:
    """Write a code with its own separators, with none, or with others."""
    form = style.pick("code", ("own", "own", "own", "bare", "bare", "spaced", "hyphened"))
    if form == "bare":
        return code.replace("-", "").replace("/", "")
    if form == "spaced":
        return code.replace("-", " ")
    return _CODE_BREAK.sub("-", code, count=1) if form == "hyphened" else code


def write_site(host: str, style: Style) -> str:
    return host and style.pick("site", ("{}", "www.{}", "http://www.{}", "https://{}/", "https://www.{}")).format(host)


def write_category(label: str, style: Style) -> str:
    """Write a label in the source's own vocabulary, which may be coarser or share no word with another source's."""
    form = style.pick("categories", ("own", "own", "own", "own", "own", "short", "qualified", "coded"))
    if form == "own" or not label:
        return label
    if form == "coded":
        return f"K{crc32(label.encode()) % 40}"
    return label[:4] if form == "short" else f"{label} (general)"


def write_person(first: str, middle: str, last: str, style: Style) -> str:
    """Write a name as a list of authors or contacts would."""
    if style.does("initials", 0.5):
        mark = style.pick("initial mark", (".", ""))
        first, middle = first[0] + mark, middle and middle[0] + mark
    given = f"{first} {middle}" if middle and style.does("middle initial", 0.6) else first
    return f"{last}, {given}" if style.does("surname first", 0.25) else f"{given} {last}"


def acronym(words: Sequence[str]) -> str:
    return "".join([word[0] for word in words if word.lower() not in LINKING_WORDS and word[0].isalpha()]).upper()


def shorten(word: str) -> str:
    """Abbreviate a long word, always in the same way."""
    if len(word) < 7:
        return word
    if len(word) % 3:
        return word[: 3 + len(word) % 2] + "."
    return (word[0] + "".join([c for c in word[1:] if c not in "aeiou"]))[:4]


def host_name(words: Sequence[str], ending: str) -> str:
    return "".join(filter(str.isalnum, "".join(words).lower())) + ending


def join(*parts: str, separator: str = " ") -> str:
    return separator.join(filter(None, parts))
