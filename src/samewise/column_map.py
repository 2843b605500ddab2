"""What `columns` returns."""

from collections.abc import Sequence

from samewise.errors import listing
from samewise.schema import ColumnMatch, match_columns
from samewise.source import Source
from samewise.wording import printable


class ColumnMap(list[ColumnMatch]):
    """The pairs of columns, each with `a`, `b` and `score`. Print it for a table, with the columns left over."""

    def __init__(self, a: Source, b: Source) -> None:
        super().__init__(match_columns(a.values, b.values))
        self.unpaired = {
            a.name: _without(a.values.columns, [match.a for match in self]),
            b.name: _without(b.values.columns, [match.b for match in self]),
        }
        """The columns with no partner, by source."""

    def __str__(self) -> str:
        first, second = self.unpaired
        rows = [(first, second, "score"), *((match.a, match.b, f"{match.score:.2f}") for match in self)]
        left, right = (max(len(row[side]) for row in rows) for side in (0, 1))
        lines = [f"{a:<{left}}  {b:<{right}}  {score}" for a, b, score in rows] if self else ["No columns match."]
        rest = [f"No partner in {name}: {listing(names, limit=30)}" for name, names in self.unpaired.items() if names]
        return "\n".join(map(printable, lines + ([""] if rest else []) + rest))


def _without(columns: Sequence[str], paired: Sequence[str]) -> list[str]:
    return [column for column in columns if column not in paired]
