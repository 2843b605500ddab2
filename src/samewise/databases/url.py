"""Take a database URL apart, so that its password goes to the driver and nowhere else."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus

from samewise.errors import SamewiseError

ENGINES = {
    "sqlite": "sqlite",
    "sqlite3": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
}
"""The module for each scheme."""
_ENDINGS = {".sqlite": "sqlite", ".sqlite3": "sqlite", ".db": "sqlite", ".duckdb": "duckdb", ".ddb": "duckdb"}
_FORMS = (
    "Write sqlite:///FILE?table=NAME, duckdb:///FILE?table=NAME or postgresql://USER@HOST:PORT/DATABASE?table=NAME. "
    "In a password, write ? as %3F and & as %26."
)
# A `Path` made from a URL has lost one of its slashes. One letter is a Windows drive.
_SCHEME = re.compile(r"\s*([a-z][\w+:.-]+?):[/\\]{1,2}", re.IGNORECASE)
_LOGIN = re.compile(r"(?:^|[ ;])(?:password|pwd)=|^[^/\\:]+:[^/\\]+@", re.IGNORECASE)
"""Other ways to write a login, which must not be shown as the name of a missing file."""


@dataclass(frozen=True)
class Database:
    """A table or a query, and the database that holds it. Neither `str` nor `repr` shows a password."""

    engine: str
    place: str
    """What messages call the database."""
    path: Path | None = None
    uri: str = field(default="", repr=False)
    """For a server."""
    schema: str | None = None
    table: str | None = None
    query: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """Of the source."""
        return self.table or (self.path.stem if self.path else "query")

    def __str__(self) -> str:
        return f"{self.place} (table {self.table})" if self.table else self.place


def database_of(origin: object) -> Database | None:
    """None unless it is a URL, or a path with the ending of a database."""
    text = os.fspath(origin) if isinstance(origin, str | os.PathLike) else ""
    scheme = _SCHEME.match(text)
    # The query comes last, and may hold any sign. A URL has no spaces, so a query that has some is not encoded.
    rest, *queries = re.split(r"[?&]query=", text[scheme.end() if scheme else 0 :], maxsplit=1)
    address, *tail = re.split(r"\?(?=\w+=)", rest, maxsplit=1)
    engine = ENGINES.get(scheme[1].lower().partition("+")[0]) if scheme else _ENDINGS.get(Path(address).suffix.lower())
    if engine is None:
        if scheme or _LOGIN.search(text):
            kind = scheme[1].partition(":")[0] if scheme else "a connection string of this form"
            raise SamewiseError(f"samewise reads local files and three kinds of database, not {kind}. {_FORMS}")
        return None

    pairs = [item.partition("=") for part in tail for item in part.split("&") if item]
    options = {key: unquote(value) for key, _, value in pairs}
    schema, table = options.pop("schema", None), options.pop("table", None)
    query = next((sql if re.search(r"\s", sql) else unquote_plus(sql) for sql in queries), None)
    if table == "" or (query is not None and (table or not query.strip())):
        raise SamewiseError("A database URL takes either table=NAME or, at its end, query=SELECT ...")
    query = query and query.rstrip("; \t\r\n")
    if engine == "postgres":
        if not all(equals for _, equals, _ in pairs):
            raise SamewiseError(f"Each option of a PostgreSQL URL is NAME=VALUE. {_FORMS}")
        place, uri = _server(address, options)
        return Database(engine, place, None, uri, schema, table, query)
    if options or (scheme and not address.startswith("/")):
        raise SamewiseError(f"The URL of a database file has three slashes and takes table, schema or query. {_FORMS}")
    path = Path(unquote(address[1:]) if scheme else address).expanduser()
    return Database(engine, str(path), path, "", schema, table, query)


def _server(address: str, options: dict[str, str]) -> tuple[str, str]:
    """The URL to show, and the one to connect with.

    libpq repeats the parts that it cannot parse in its errors, and an unencoded `@`, `/` or `%` would make a piece
    of the password one of those. So the password is encoded again, and a host that is not sound is never passed on.
    """
    login, at, location = address.rpartition("@")
    hosts = location.partition("/")[0]
    if not all(re.fullmatch(r"(\[[^\]]*\]|[^:?]*)(:\d*)?", host) for host in hosts.split(",")):
        raise SamewiseError(f"The host or the port of a PostgreSQL URL cannot be read. {_FORMS}")
    user, colon, password = login.partition(":")
    user, password = (quote(unquote(part), safe="") for part in (user, password))
    settings = "&".join(f"{key}={quote(value, safe='')}" for key, value in {"connect_timeout": "10", **options}.items())
    return f"postgresql://{user}{at}{location}", f"postgresql://{user}{colon}{password}{at}{location}?{settings}"
