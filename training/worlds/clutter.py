"""Columns that describe the record rather than the entity, and so say nothing about identity."""

from collections.abc import Callable
from itertools import count

from training.worlds.dice import Dice
from training.worlds.formats import first_day, write_date, write_price
from training.worlds.style import Style
from training.worlds.vocabulary import Language
from training.worlds.world import Column, Kind

Writer = Callable[[Style], str]


def draw_clutter(dice: Dice, language: Language, room: int) -> list[Column[object]]:
    """Make up to `room` columns: mostly none or a few, now and then many."""
    wanted = dice.weighted({0: 62, dice.between(1, 3): 30, dice.between(5, 22): 8})
    columns = []
    for number in range(min(wanted, room)):
        make = dice.weighted({_status: 5, _created_date: 2, _amount: 2, _reference: 1.5, _note: 1})
        columns.append(_column(f"{make.__name__[1:]}_{number + 1}", make(dice, language), dice, wanted > 4))
    return columns


def _column(name: str, write: Writer, dice: Dice, wide: bool) -> Column[object]:
    filled = dice.log_uniform(0.03, 1) if wide and dice.chance(0.6) else 1.0
    return Column(name, Kind.CATEGORY, lambda _, style: write(style) if dice.random() < filled else "")


def _status(dice: Dice, language: Language) -> Writer:
    labels = ["Yes", "No"] if dice.chance(0.3) else language.common_words().phrase(int(dice.log_uniform(1, 30)))
    return lambda _: dice.skewed(labels)


def _created_date(dice: Dice, _: Language) -> Writer:
    start, days, timed = first_day(dice.between(2000, 2022)), int(dice.log_uniform(10, 4000)), dice.chance(0.3)

    def write(style: Style) -> str:
        day = write_date(start + dice.between(0, days), style)
        return f"{day} {dice.between(7, 19):02}:{dice.between(0, 59):02}" if timed else day

    return write


def _amount(dice: Dice, _: Language) -> Writer:
    most, whole = dice.log_uniform(5, 50_000), dice.chance(0.4)
    return lambda style: str(dice.between(0, int(most))) if whole else write_price(dice.log_uniform(1, most), style)


def _reference(dice: Dice, _: Language) -> Writer:
    prefix, length = dice.pick(("", "", dice.code("@@-"), dice.code("@"))), dice.between(6, 16)
    if dice.chance(0.3):
        return lambda _: f"{dice.getrandbits(4 * length):0{length}x}"
    serial = count(dice.between(1, 10**6))  # scattered below, since a cluster's records are written one after another
    return lambda _: f"{prefix}{next(serial) * 618_041 % 1_000_003:07}"


def _note(dice: Dice, language: Language) -> Writer:
    words = language.common_words()
    stock = [" ".join(words.phrase(dice.between(2, 7), 0.3)) for _ in range(dice.between(2, 15))]
    return lambda _: dice.skewed(stock) if dice.chance(0.6) else " ".join(words.phrase(dice.between(2, 8), 0.3))
