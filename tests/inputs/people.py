"""Small generated tables of fictitious people, to put a case in."""

import random

import polars as pl
from faker import Faker


def people(count, seed=0):
    """Strangers, with the ids `p0`, `p1`..."""
    fake = Faker("en_US")
    fake.seed_instance(seed)
    chance = random.Random(seed)
    rows = []
    for number in range(count):
        first, last = fake.first_name(), fake.last_name()
        rows.append(
            {
                "id": f"p{number}",
                "first_name": first,
                "last_name": last,
                "birth_date": f"{chance.randint(1940, 2004)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
                "street": f"{chance.randint(1, 240)} {fake.street_name()}",
                "city": chance.choice(["Boston", "Salem", "Lowell", "Quincy", "Newton", "Lynn", "Worcester"]),
                "postcode": f"0{chance.randint(1000, 2799)}",
                "phone": f"020 {chance.randint(7000, 8999)} {chance.randint(0, 9999):04}",
                "email": f"{first[0]}{last}{chance.randint(1, 99)}@example.org".lower(),
            }
        )
    return rows


def copy(row, **changes):
    """The same entity again, under its id with `-again` added."""
    return row | {"id": f"{row['id']}-again"} | changes


def mistyped(text):
    middle = len(text) // 2
    return text[:middle] + text[middle + 1 :]


def with_duplicates(rows, count):
    """The rows, and a careless copy of each of the last `count`."""
    slips = [
        lambda row: {"last_name": mistyped(row["last_name"]), "email": None},
        lambda row: {"phone": None, "street": row["street"].upper()},
        lambda row: {"street": mistyped(row["street"]), "postcode": None},
        lambda row: {"birth_date": None},
    ]
    return rows + [copy(row, **slips[number % len(slips)](row)) for number, row in enumerate(rows[-count:])]


def save(rows, path, columns=None):
    table = pl.DataFrame(rows, schema=dict.fromkeys(rows[0], pl.String))
    table.select(["id", *columns] if columns else pl.all()).write_csv(path)
    return path
