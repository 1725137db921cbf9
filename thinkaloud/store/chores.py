"""Slow work that a change calls for. Any process may ask, and whichever keeps house does it."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from thinkaloud.store.schema import interviews, metadata

ChoreKind = Literal["extract", "report", "regroup"]
"""The subject of the first two is an interview, and of the last a study."""

chores = sa.Table(
    "chores",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("kind", sa.String(20), nullable=False),
    sa.Column("subject", sa.String(100)),
)

extraction_failures = sa.Table(
    "extraction_failures",
    metadata,
    sa.Column("interview", sa.ForeignKey("interviews.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("cause", sa.Text, nullable=False),
)


@dataclass(frozen=True)
class Chore:
    id: str
    kind: ChoreKind
    subject: str | None


class ChoreStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add(self, *wanted: tuple[ChoreKind, str | None]) -> None:
        with self._engine.begin() as connection:
            add_chores(connection, wanted)

    def due(self) -> list[Chore]:
        with self._engine.connect() as connection:
            return [Chore(*row) for row in connection.execute(chores.select())]

    def done(self, finished: Sequence[Chore]) -> None:
        """The same chore asked for meanwhile has another id, and so stays."""
        if finished:
            each = chores.delete().where(chores.c.id == sa.bindparam("chore"))
            with self._engine.begin() as connection:
                connection.execute(each, [{"chore": chore.id} for chore in finished])

    def note_extractions(self, tried: Iterable[str], failures: Mapping[str, str]) -> None:
        with self._engine.begin() as connection:
            for interview_id in tried:
                connection.execute(extraction_failures.delete().filter_by(interview=interview_id))
            for interview_id, cause in failures.items():
                row = sa.select(interviews.c.id, sa.literal(cause)).filter_by(id=interview_id)
                insert = extraction_failures.insert().from_select(["interview", "cause"], row)
                connection.execute(insert)


def add_chores(connection: sa.Connection, wanted: Iterable[tuple[ChoreKind, str | None]]) -> None:
    if rows := [{"id": uuid.uuid4().hex, "kind": kind, "subject": on} for kind, on in wanted]:
        connection.execute(chores.insert(), rows)
