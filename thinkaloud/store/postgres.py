"""Makes PostgreSQL take whatever SQLite takes, so that one set of queries serves both."""

import json
import logging
import time
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy.dialects.postgresql.base import PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg

from thinkaloud.store.outages import cause_of
from thinkaloud.store.schema import metadata

STATEMENT_TIMEOUT_S = 60
POOL_SIZE = 8
POOL_OVERFLOW = 8
MAX_REWRITTEN_BYTES = 50 * 1024**2
"""Every node waits while a table is rewritten, so a larger one is only vacuumed."""
SCRUB_PATIENCE_S = 1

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
_ERASED_ROWS_IN_SIGHT = sa.text(
    "SELECT (SELECT min(age(xmin)) FROM erasures WHERE NOT finished) <= max(age(backend_xmin))"
    " FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL"
)

log = logging.getLogger(__name__)


def create_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query=_CONNECTION | dict(url.query)),
        hide_parameters=True,
        json_serializer=_strict_json,
        pool_pre_ping=True,  # After a restart, the connections in the pool are dead.
        pool_size=POOL_SIZE,
        max_overflow=POOL_OVERFLOW,
    )
    engine.dialect.type_compiler_instance = _AsInSqlite(engine.dialect)
    engine.dialect.statement_compiler = _WithoutIntegerCasts
    sa.event.listen(engine, "connect", _configure)
    return engine


def scrub(engine: sa.Engine) -> bool:
    with engine.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()
        give_up = time.monotonic() + SCRUB_PATIENCE_S
        while connection.scalar(_ERASED_ROWS_IN_SIGHT):  # of an older snapshot, which keeps them
            if time.monotonic() > give_up:
                return False
            time.sleep(0.05)
        connection.exec_driver_sql(
            f"SET statement_timeout=0; SET lock_timeout='{SCRUB_PATIENCE_S}s'"
        )
        try:
            for name in _tables_of_participants():
                size = sa.select(sa.func.pg_total_relation_size(sa.literal_column(f"'{name}'")))
                full = connection.execute(size).scalar_one() <= MAX_REWRITTEN_BYTES
                connection.exec_driver_sql(f"VACUUM (FULL {full}, ANALYZE) {name}")
        except sa.exc.OperationalError as error:
            log.warning("The database could not be rewritten just now: %s.", cause_of(error))
            return False
    return True


def _tables_of_participants() -> list[str]:
    """Those that an erasure deletes from, and those where it rewords what quoted them."""
    names = ["interviews"]
    for table in metadata.sorted_tables:
        if any(key.column.table.name in names for key in table.foreign_keys):
            names.append(table.name)
    return [*names, "findings", "finding_decisions", "outbox"]


def _strict_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:  # PostgreSQL refuses NaN and Infinity.
        return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None))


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
        return 'TEXT COLLATE "C"' if _is_column(kw) else "TEXT"

    def visit_text(self, type_: sa.Text, **kw: Any) -> str:
        return self.visit_string(type_, **kw)

    def visit_integer(self, type_: sa.Integer, **kw: Any) -> str:
        return "BIGINT" if _is_column(kw) else "INTEGER"


class _WithoutIntegerCasts(PGCompiler_psycopg):
    """The driver sends each integer in a width that fits it."""

    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        if isinstance(type_, sa.Integer):
            return sqltext
        return str(super().render_bind_cast(type_, dbapi_type, sqltext))  # type: ignore[no-untyped-call]


def _is_column(options: dict[str, Any]) -> bool:
    return isinstance(options.get("type_expression"), sa.Column)
