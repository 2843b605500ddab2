"""Towns, regions, countries and house numbers: the parts of an address that need no cleaning of their own."""

from samewise.kinds.cells import drop_float_tail
from samewise.kinds.column_sample import ColumnSample, fit
from samewise.kinds.kind import Kind, Role
from samewise.kinds.word_lists import word_set

_HEADERS = (
    "city town suburb village locality municipality borough district neighborhood neighbourhood county state province "
    "region country birthplace placeofbirth stadt ort wohnort ville pays ciudad pais citta comune cidade woonplaats"
)
_NUMBER_HEADERS = "housenumber houseno streetnumber streetno buildingnumber hausnummer huisnummer"
_ENDINGS = ("ville", "town", "burg", "burgh", "borough", "bury", "mouth", "haven", "port", "chester", "shire", "furt",
            "stad", "stadt", "dorf", "hausen", "heim", " city", " beach", " heights", " springs")  # fmt: skip


def _recognise(column: ColumnSample) -> float:
    if column.with_digits > 0.4 or column.word_count > 3:
        return fit(0, hinted=column.named(_NUMBER_HEADERS))
    places = word_set("places")
    known = sum(value in places or value.endswith(_ENDINGS) for value in column.values)
    return fit(known / len(column.values), needed=0.3, hinted=column.named(_HEADERS))


PLACE = Kind("place", Role.PLACE, _recognise, drop_float_tail)
