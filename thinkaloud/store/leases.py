"""Which nodes are alive, and which of them owns each interview.

A node is alive for as long as it has a row. It renews the row, and its peers delete one that has
run out. The one server on a SQLite folder has no peers and so no row: whatever an earlier server
owned is free at once. Each change of owner raises the interview's epoch, which every append names.
"""

import time
from dataclasses import dataclass

import sqlalchemy as sa

from thinkaloud.store.interviews import RUNNING
from thinkaloud.store.schema import interviews, metadata

SILENT_S = 2
"""An owner marks its interviews alive every second."""

nodes = sa.Table(
    "nodes",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("url", sa.Text),
    sa.Column("expires_s", sa.Double, nullable=False),
)

UNOWNED = ~sa.exists().where(nodes.c.id == interviews.c.owner).correlate(interviews)


@dataclass(frozen=True)
class Owner:
    url: str | None
    """Where its peers reach it. None for a terminal, or if it has only just let go."""


class LeaseStore:
    def __init__(self, engine: sa.Engine) -> None:
        # With no transaction left open, a node that freezes holds no lock.
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")

    def renew(self, node: str, url: str | None, lease_s: float) -> bool:
        """False if the node had no row: it is new, or its peers had given it up for dead."""
        until = self._now_s() + lease_s
        with self._engine.connect() as connection:
            renewal = nodes.update().filter_by(id=node).values(expires_s=until)
            if connection.execute(renewal).rowcount:
                return True
            connection.execute(nodes.insert().values(id=node, url=url, expires_s=until))
        return False

    def bury_lapsed(self) -> None:
        self._execute(nodes.delete().where(nodes.c.expires_s < self._now_s()))

    def leave(self, node: str) -> None:
        self._execute(nodes.delete().filter_by(id=node))

    def claim(self, interview_id: str, node: str) -> int | Owner | None:
        """The new epoch, or the live node that has it, or None if there is no such interview."""
        this = interviews.c.id == interview_id
        take = interviews.update().where(this, _free_for(node))
        take = take.values(owner=node, epoch=interviews.c.epoch + 1)
        owner = sa.select(nodes.c.url).where(this)
        owner = owner.select_from(interviews.outerjoin(nodes, nodes.c.id == interviews.c.owner))
        with self._engine.connect() as connection:
            if taken := connection.execute(take.returning(interviews.c.epoch)).all():
                return int(taken[0].epoch)
            found = connection.execute(owner).first()
        return Owner(found.url) if found else None

    def release(self, interview_id: str, epoch: int, alive_ms: int | None) -> None:
        held = interviews.update().filter_by(id=interview_id, epoch=epoch)
        alive = interviews.c.alive_ms if alive_ms is None else alive_ms
        self._execute(held.values(owner=None, epoch=epoch + 1, alive_ms=alive))

    def open_to(self, node: str) -> list[str]:
        """The running interviews that no other live node owns."""
        query = sa.select(interviews.c.id).where(interviews.c.status == RUNNING, _free_for(node))
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def was_dropped(self, interview_id: str) -> bool:
        """Whether its last owner fell silent without handing it back."""
        query = sa.select(interviews.c.started_at, interviews.c.alive_ms).filter_by(id=interview_id)
        with self._engine.connect() as connection:
            held = connection.execute(query.where(interviews.c.owner.is_not(None))).first()
        if held is None:
            return False
        alive_s: float = held.started_at.timestamp() + held.alive_ms / 1000
        return time.time() - alive_s > SILENT_S

    def any_server(self) -> bool:
        serving = nodes.c.url.is_not(None) & (nodes.c.expires_s >= self._now_s())
        with self._engine.connect() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(serving))))

    def _now_s(self) -> sa.ColumnElement[float]:
        """The database's clock, since the nodes' own may differ."""
        if self._engine.dialect.name == "postgresql":
            return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)
        return sa.literal(time.time())

    def _execute(self, statement: sa.Executable) -> None:
        with self._engine.connect() as connection:
            connection.execute(statement)


def _free_for(node: str) -> sa.ColumnElement[bool]:
    return (interviews.c.owner == node) | UNOWNED
