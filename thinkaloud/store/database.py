"""Opens the database and brings it up to date."""

import logging
import sqlite3
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock

from thinkaloud.errors import Failure

BUSY_TIMEOUT_MS = 10_000

log = logging.getLogger(__name__)


def open_database(url: sa.URL, lock: Path) -> sa.Engine:
    # Parameters hold participants' words, which must stay out of errors and logs.
    engine = sa.create_engine(url, hide_parameters=True)
    if engine.dialect.name == "sqlite":
        sa.event.listen(engine, "connect", _configure_sqlite)
    try:
        with FileLock(lock), engine.begin() as connection:
            _migrate(connection)
    except CommandError:
        raise Failure(
            f"{url.database} was written by a later version of thinkaloud. Upgrade to open it."
        ) from None
    except (sa.exc.DBAPIError, OSError) as error:
        cause = getattr(error, "orig", error)
        raise Failure(f"The database {url.database} cannot be opened: {cause}.") from None
    return engine


def scrub(engine: sa.Engine) -> bool:
    """Rewrites the database, since deleted rows linger in its free space and its log.
    False if it was too busy, and then it must be tried again."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            connection.exec_driver_sql("VACUUM")
        except sa.exc.OperationalError as error:
            log.warning("The database could not be rewritten just now: %s.", error.orig)
            return False
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MS}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # acknowledged means on disk
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        # Its driver opens no transaction for DDL, so an interrupted migration would be half done.
        connection.exec_driver_sql("BEGIN")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "thinkaloud.store:migrations")
    command.upgrade(config, "head")
