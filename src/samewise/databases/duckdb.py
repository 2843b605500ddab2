"""DuckDB files and relations. Tables cross as Arrow streams, which needs no pyarrow."""

import re
from typing import Any

import polars as pl

from samewise.databases.sql import portable, qualified, subquery
from samewise.databases.url import Database
from samewise.extras import optional

duckdb = optional("duckdb", purpose="DuckDB", packages="duckdb", extra="duckdb")
Error = duckdb.Error

_NOT_IN_POLARS = re.compile(r"\b(?:INTERVAL|UNION|BIT|U?HUGEINT|BIGNUM|VARINT|VARIANT|GEOMETRY)\b")


def read_relation(relation: Any) -> tuple[list[str], list[pl.Series]]:
    """Columns are chosen by position, because their names may repeat."""
    columns = [
        portable(
            f"#{number}",
            is_time=kind.id.startswith(("date", "timestamp")),
            is_plain=not _NOT_IN_POLARS.search(str(kind)),
        )
        + f" AS c{number}"
        for number, kind in enumerate(relation.types, 1)
    ]
    return relation.columns, pl.DataFrame(relation.project(", ".join(columns))).get_columns()


class Connection:
    def __init__(self, database: Database, *, writing: bool) -> None:
        assert database.path
        self._connection = duckdb.connect(str(database.path.absolute()), read_only=not writing)
        self._connection.execute("SET autoinstall_known_extensions = false")
        self._connection.begin()
        self._schema = database.schema

    def tables(self) -> list[str]:
        listed = """
            SELECT table_name FROM information_schema.tables
            WHERE table_catalog = current_database() AND lower(table_schema) = lower(?) ORDER BY 1
        """
        return [name for (name,) in self._connection.execute(listed, [self._schema or "main"]).fetchall()]

    def read(self, query: str) -> tuple[list[str], list[pl.Series]]:
        return read_relation(self._connection.sql(f"SELECT * FROM {subquery(query)}"))

    def execute(self, statement: str) -> None:
        self._connection.execute(statement)

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        relation = self._connection.from_arrow(rows.__arrow_c_stream__())
        relation.query("samewise_rows", f"INSERT INTO {qualified(self._schema, table)} SELECT * FROM samewise_rows")

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()
