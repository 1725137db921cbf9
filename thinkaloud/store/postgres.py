"""Makes PostgreSQL take whatever SQLite takes, so that one set of queries serves both."""

from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy.dialects.postgresql.base import PGTypeCompiler

STATEMENT_TIMEOUT_S = 60
POOL_SIZE = 8
POOL_OVERFLOW = 8

_CONNECTION = {
    "application_name": "thinkaloud",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    # A server that has vanished is noticed within 20 s, where TCP would take a quarter of an hour.
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "20000",
}
_SESSION = (
    f"SET statement_timeout = '{STATEMENT_TIMEOUT_S}s';"
    # A node that hangs or vanishes gives up its rows and its locks.
    f"SET idle_in_transaction_session_timeout = '{STATEMENT_TIMEOUT_S}s';"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;"
    "SET default_transaction_isolation = 'read committed';"
    "SET timezone = 'UTC'; SET jit = off"
)


def create_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query=_CONNECTION | dict(url.query)),
        hide_parameters=True,
        pool_pre_ping=True,  # After a restart, the connections in the pool are dead.
        pool_size=POOL_SIZE,
        max_overflow=POOL_OVERFLOW,
    )
    engine.dialect.type_compiler_instance = _AsInSqlite(engine.dialect)
    sa.event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_dumper(str, _WithoutNul)
    connection.execute(_SESSION)
    connection.commit()


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. JSON, and so every record, keeps it as an escape."""

    def dump(self, obj: str) -> Buffer | None:
        return obj.replace("\0", "\ufffd").encode(errors="replace")


class _AsInSqlite(PGTypeCompiler):
    """Text of any length, ordered by code point in any locale, and integers of 64 bits."""

    def visit_string(self, type_: sa.String, **kw: Any) -> str:
        return 'TEXT COLLATE "C"' if isinstance(kw.get("type_expression"), sa.Column) else "TEXT"

    def visit_text(self, type_: sa.Text, **kw: Any) -> str:
        return self.visit_string(type_, **kw)

    def visit_integer(self, type_: sa.Integer, **kw: Any) -> str:
        return "BIGINT"
