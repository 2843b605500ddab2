"""PostgreSQL, through ADBC."""

from functools import partial

import polars as pl

from samewise.databases.sql import portable, subquery
from samewise.databases.url import Database
from samewise.extras import optional

_needed = partial(optional, purpose="PostgreSQL", packages="adbc-driver-postgresql pyarrow", extra="postgresql")
_needed("pyarrow")
dbapi = _needed("adbc_driver_postgresql.dbapi")
Error = dbapi.Error

_TIMES = {b"date", b"timestamp", b"timestamptz"}
# The driver gives other types, such as uuid, inet, money and enums, as the bytes in which they travel.
_PLAIN = {b"bool", b"int2", b"int4", b"int8", b"float4", b"float8", b"text", b"varchar", b"time", b"bytea"}
_PLAIN |= {b"_" + name for name in _PLAIN}  # their arrays


class Connection:
    def __init__(self, database: Database, *, writing: bool) -> None:
        self._connection = dbapi.connect(database.uri)
        self._cursor = self._connection.cursor()
        self._schema = database.schema
        if not writing:
            self.execute("SET TRANSACTION READ ONLY")

    def tables(self) -> list[str]:
        listed = """
            SELECT nspname::text, relname::text, pg_table_is_visible(class.oid) AND nspname <> 'pg_catalog'
            FROM pg_class class JOIN pg_namespace space ON space.oid = relnamespace
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f') ORDER BY 2
        """
        rows = self._cursor.execute(listed).fetchall()
        return [name for schema, name, visible in rows if (schema == self._schema if self._schema else visible)]

    def read(self, query: str) -> tuple[list[str], list[pl.Series]]:
        """Columns are renamed by position, because their names may repeat."""
        fields = self._cursor.adbc_execute_schema(f"SELECT * FROM {subquery(query)} AS given")
        names = [f"c{number}" for number in range(len(fields))]
        kinds = [(field.metadata or {}).get(b"POSTGRESQL:type") for field in fields]
        columns = [
            f"{portable(name, is_time=kind in _TIMES, is_plain=kind in _PLAIN)} AS {name}"
            for name, kind in zip(names, kinds, strict=True)
        ]
        self._cursor.execute(f"SELECT {', '.join(columns)} FROM {subquery(query)} AS given ({', '.join(names)})")
        return fields.names, self._cursor.fetch_polars().get_columns()

    def execute(self, statement: str) -> None:
        self._cursor.execute(statement)

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        self._cursor.adbc_ingest(table, rows, mode="append", db_schema_name=self._schema)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._cursor.close()
        self._connection.close()
