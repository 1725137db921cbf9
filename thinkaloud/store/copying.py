"""Copies every row from one database to another, whichever kind each is."""

from pathlib import Path

import sqlalchemy as sa

from thinkaloud.errors import Failure
from thinkaloud.store.database import name_of, open_database
from thinkaloud.store.leases import nodes
from thinkaloud.store.pairing import bucket_mark
from thinkaloud.store.schema import metadata

_BATCH_ROWS = 1000
_OF_THE_PLACE = (nodes, bucket_mark)


def write_snapshot(engine: sa.Engine, path: Path) -> None:
    """As a new SQLite file. Writers carry on meanwhile."""
    with engine.connect() as source:
        if engine.dialect.name == "sqlite":
            source.execution_options(isolation_level="AUTOCOMMIT")
            source.exec_driver_sql("VACUUM INTO ?", (str(path),))
            return
        source.execution_options(isolation_level="REPEATABLE READ")
        snapshot = open_database(sa.URL.create("sqlite", database=str(path)), path.parent)
        try:
            with snapshot.begin() as target:
                replace_rows(source, target)
        finally:
            snapshot.dispose()


def replace_rows(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    """Both are of this version. Returns each table's rows, as counted on both sides."""
    tables = [table for table in metadata.sorted_tables if table not in _OF_THE_PLACE]
    for table in reversed(tables):
        target.execute(table.delete())
    counts = {}
    for table in tables:
        rows = source.execute(table.select().execution_options(yield_per=_BATCH_ROWS))
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
        total = sa.select(sa.func.count()).select_from(table)
        counts[table.name], arrived = source.execute(total).scalar_one(), target.scalar(total)
        if arrived != counts[table.name]:
            raise Failure(
                f"{name_of(target.engine.url)} has {arrived} of the {counts[table.name]} rows "
                f"of {table.name}, so the copy was undone."
            )
        if target.dialect.name == "postgresql":
            _settle(target, table)
    return counts


def _settle(connection: sa.Connection, table: sa.Table) -> None:
    """New ids must follow those that were copied, and the planner must know what has arrived."""
    if (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    connection.exec_driver_sql(f'ANALYZE "{table.name}"')
