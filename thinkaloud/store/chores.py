"""Slow work that a change calls for. Any process may ask, and whichever keeps house does it."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from thinkaloud.store.interviews import AWAITING_EXTRACTION
from thinkaloud.store.leases import UNOWNED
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

_UNASKED = sa.select(interviews.c.id).where(
    AWAITING_EXTRACTION,
    UNOWNED,
    ~sa.exists().where(chores.c.kind == "extract", chores.c.subject == interviews.c.id),
    ~sa.exists().where(extraction_failures.c.interview == interviews.c.id),
)


@dataclass(frozen=True)
class Chore:
    id: str
    kind: ChoreKind
    subject: str | None


class ChoreStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add(self, *wanted: tuple[ChoreKind, str | None]) -> list[str]:
        with self._engine.begin() as connection:
            return add_chores(connection, wanted)

    def due(self) -> list[Chore]:
        with self._engine.connect() as connection:
            return [Chore(*row) for row in connection.execute(chores.select())]

    def done(self, finished: Sequence[Chore]) -> None:
        """The same chore asked for meanwhile has another id, and so stays."""
        if finished:
            each = chores.delete().where(chores.c.id == sa.bindparam("chore"))
            with self._engine.begin() as connection:
                connection.execute(each, [{"chore": chore.id} for chore in finished])

    def unasked_extractions(self, *, live_only: bool) -> list[str]:
        """Interviews that await extraction, which has neither been asked for nor failed."""
        query = (
            _UNASKED.where(interviews.c.kind.in_(("live", "preview"))) if live_only else _UNASKED
        )
        with self._engine.connect() as connection:
            return list(connection.scalars(query))

    def ask_unless_asked(self, interview_id: str) -> str | None:
        this = interviews.c.id == interview_id
        with self._engine.begin() as connection:
            connection.execute(sa.select(interviews.c.id).where(this).with_for_update())
            if connection.scalar(_UNASKED.where(this)) is None:
                return None
            return add_chores(connection, [("extract", interview_id)])[0]

    def close_extraction(self, chore: Chore, failure: str | None) -> bool:
        """False if another worker has."""
        with self._engine.begin() as connection:
            if not connection.execute(chores.delete().filter_by(id=chore.id)).rowcount:
                return False
            _note_extraction(connection, chore.subject or "", failure)
        return True

    def note_extractions(self, tried: Iterable[str], failures: Mapping[str, str]) -> None:
        with self._engine.begin() as connection:
            for interview_id in tried:
                _note_extraction(connection, interview_id, failures.get(interview_id))

    def failure_of(self, interview_id: str) -> str | None:
        query = sa.select(extraction_failures.c.cause).filter_by(interview=interview_id)
        with self._engine.connect() as connection:
            cause: str | None = connection.scalar(query)
            return cause


def add_chores(
    connection: sa.Connection, wanted: Iterable[tuple[ChoreKind, str | None]]
) -> list[str]:
    added = {uuid.uuid4().hex: chore for chore in wanted}
    if rows := [{"id": id, "kind": kind, "subject": on} for id, (kind, on) in added.items()]:
        connection.execute(chores.insert(), rows)
    return list(added)


def _note_extraction(connection: sa.Connection, interview_id: str, failure: str | None) -> None:
    connection.execute(extraction_failures.delete().filter_by(interview=interview_id))
    if failure:
        row = sa.select(interviews.c.id, sa.literal(failure)).filter_by(id=interview_id)
        connection.execute(extraction_failures.insert().from_select(["interview", "cause"], row))
