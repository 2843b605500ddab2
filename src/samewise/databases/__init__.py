"""SQLite, DuckDB and PostgreSQL behind one small interface. A driver is imported when its database is opened."""

from samewise.databases.connection import connect
from samewise.databases.sql import find_table, qualified
from samewise.databases.url import Database, database_of

__all__ = ["Database", "connect", "database_of", "find_table", "qualified"]
