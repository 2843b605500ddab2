"""The SQL that the three databases share."""

from collections.abc import Sequence


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def qualified(schema: str | None, table: str) -> str:
    return quoted(table) if schema is None else f"{quoted(schema)}.{quoted(table)}"


def subquery(query: str) -> str:
    """On lines of its own, so that a comment at its end does not swallow what follows."""
    return f"(\n{query}\n)"


def find_table(tables: Sequence[str], name: str) -> str | None:
    """The table of that name, or else of that name in another case."""
    return name if name in tables else next((table for table in tables if table.casefold() == name.casefold()), None)


def portable(column: str, *, is_time: bool, is_plain: bool) -> str:
    """An expression that Polars can hold: the date `infinity` is missing, and a type that it lacks is text."""
    if is_time:
        return f"CASE WHEN isfinite({column}) THEN {column} END"
    return column if is_plain else f"CAST({column} AS TEXT)"
