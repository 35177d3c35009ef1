"""The rows of a SQL query. The database's address is a secret: no part of it may reach a message or a traceback."""

import os
import re
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report.dataset.arrow import Cells, from_values, to_numpy
from roc_report.dataset.formats.reader import Reader
from roc_report.errors import quoted, refuse

_SELECTS = re.compile(r"(?:\s|\(|--[^\n]*+|/\*(?!!).*?\*/)*+(?:select|with|values|table)\b", re.IGNORECASE | re.DOTALL)
_ONE_STATEMENT_DRIVERS = ("pysqlite", "psycopg")
"""These refuse a second statement themselves, so a semicolon in a text or a comment is harmless."""
_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")
_SQLITE_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_ONE_SELECT = "sql must be one SELECT statement: the database is only read."
_CONNECT_SECONDS = 30
_ROWS_AT_ONCE = 20_000


class Query(Reader):
    def __init__(self, sql: str, variable: str, place: str) -> None:
        super().__init__("the query", place)
        self.header_place = place
        fetched = _run(re.sub(r";\s*(--[^\n']*\s*)*$", "", sql), variable)
        if isinstance(fetched, str):
            raise refuse(place, fetched)
        self.headings, columns = fetched
        # A database promises no order, and folds follow the order of the rows.
        by_name = sorted(range(len(columns)), key=fetched[0].__getitem__)
        table = pa.Table.from_arrays(columns, names=list(map(str, range(len(columns)))))
        order = pc.sort_indices(table, sort_keys=[(str(position), "ascending") for position in by_name])
        self.columns, self._returned = table.take(order).columns, to_numpy(order, np.int64)
        self.notes.append("The query’s rows were sorted, so that the order in which they came changes nothing.")

    def place_of(self, row: int) -> str:
        return super().place_of(int(self._returned[row]))


def _run(sql: str, variable: str) -> tuple[list[str], list[Cells]] | str:
    """The names and columns, or what went wrong. It is returned, not raised, so that no driver's error is chained."""
    try:
        import sqlalchemy
    except ImportError:
        return "a query needs an extra. In the project's folder: pip install '.[sql]'"
    if not _SELECTS.match(sql):
        return _ONE_SELECT
    if not os.environ.get(variable, "").strip():
        return f"the environment variable {variable} is not set. Set it to the database's URL."
    try:
        url = sqlalchemy.make_url(re.sub(r"^postgres(?=[:+])", "postgresql", os.environ[variable].strip()))
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **_engine_options(url))
    except ImportError as error:
        return f"the database's driver is not installed. Install the package that provides {quoted(error.name)}."
    except Exception:
        return f"{variable} does not hold a database URL that SQLAlchemy knows. Write it as dialect+driver://…"
    if ";" in sql and engine.driver not in _ONE_STATEMENT_DRIVERS:
        return f"{_ONE_SELECT} With this driver it may hold no semicolon."
    try:
        connection = engine.connect()
    except Exception:
        return f"cannot connect to the database in {variable}. Check that it exists and runs, and check the login."
    try:
        with connection:  # Ends with a rollback.
            return _fetch(connection, sql)
    except Exception as error:
        cause = getattr(error, "orig", None) or error
        if getattr(error, "connection_invalidated", False):
            return f"the connection to the database in {variable} was lost. Try again."
        return f"the database refused the query: {_without_address(str(cause), url)}. Give one SELECT that only reads."


def _engine_options(url: Any) -> dict[str, Any]:
    if url.get_backend_name() == "sqlite":
        return {"creator": lambda: _open_sqlite(url.database or "")}
    if url.get_backend_name() == "duckdb" and not (url.database or ":memory:").startswith(":memory:"):
        return {"connect_args": {"read_only": True}}
    if url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query:
        return {"connect_args": {"connect_timeout": _CONNECT_SECONDS}}
    return {}


def _open_sqlite(path: str) -> sqlite3.Connection:
    return sqlite3.connect(Path(path.removeprefix("file:")).absolute().as_uri() + "?mode=ro", uri=True)


def _fetch(connection: Any, sql: str) -> tuple[list[str], list[Cells]]:
    if connection.dialect.name == "sqlite":
        connection.connection.driver_connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _SQLITE_READING else sqlite3.SQLITE_DENY
        )
    elif connection.dialect.name in _READ_ONLY_TRANSACTIONS:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    # Streaming makes PostgreSQL declare a cursor, which takes one query and nothing else.
    result = connection.execution_options(no_parameters=True, stream_results=True).exec_driver_sql(sql)
    names = [str(name) for name in result.keys()]  # noqa: SIM118
    # DuckDB widens single precision, so that its 0.1 would lie above a cutoff of 0.1.
    singles = [str(column[1]) == "FLOAT" for column in result.cursor.description]
    columns: list[list[Any]] = [[] for _ in names]
    for rows in result.partitions(_ROWS_AT_ONCE):
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            column += values
    read = [from_values(columns.pop(0)) for _ in names]
    return names, [cells.cast(pa.float32()) if single else cells for cells, single in zip(read, singles, strict=True)]


def _without_address(message: str, url: Any) -> str:
    options = [value for values in url.normalized_query.values() for value in values]
    parts = [url.username, url.password, url.host, url.port, url.database, Path(url.database or "").name, *options]
    for part in sorted(map(str, filter(None, parts)), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "…", message, flags=re.IGNORECASE)
    return "".join(filter(str.isprintable, message.partition("\n")[0]))[:300].rstrip(".")
