"""The decide-only API's people, sessions and turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from simulation.turns import Turn
from thinkaloud.store.schema import UtcTime, metadata

people = sa.Table(
    "simulated_people",
    metadata,
    sa.Column("id", sa.String(36), primary_key=True),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("profile", sa.JSON, nullable=False),
)

sessions = sa.Table(
    "simulated_sessions",
    metadata,
    sa.Column("id", sa.String(36), primary_key=True),
    sa.Column("created_at", UtcTime, nullable=False, index=True),
    sa.Column("api_key", sa.String(40)),
    sa.Column("idempotency_key", sa.String(255), unique=True),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("person", sa.JSON, nullable=False),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("status", sa.String(20), nullable=False),
    sa.Column("turn_count", sa.Integer, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
    sa.Column("ended_at", UtcTime),
    sa.Column("frames_expire_at", UtcTime, index=True),
)

turns = sa.Table(
    "simulated_turns",
    metadata,
    sa.Column(
        "session", sa.ForeignKey("simulated_sessions.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("turn_index", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("id", sa.String(36), nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("request_sha256", sa.String(64), nullable=False),
    sa.Column("turn", sa.JSON, nullable=False),
    sa.Column("facts", sa.JSON, nullable=False),
)


@dataclass(frozen=True)
class StoredSession:
    id: str
    created_at: datetime
    api_key: str | None
    idempotency_key: str | None
    request: dict[str, Any]
    person: dict[str, Any]
    words: str
    """What a search looks in, case-folded."""
    status: str
    turn_count: int
    updated_at: datetime
    ended_at: datetime | None = None
    frames_expire_at: datetime | None = None


@dataclass(frozen=True)
class StoredTurn:
    id: str
    created_at: datetime
    request_sha256: str
    turn: Turn
    facts: dict[str, Any]
    """About the observation, and how long the decision took."""


class SessionStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add_person(self, person_id: str, profile: Mapping[str, Any]) -> None:
        row = {"id": person_id, "created_at": datetime.now(UTC), "profile": profile}
        with self._engine.begin() as connection:
            connection.execute(people.insert(), row)

    def person(self, person_id: str) -> dict[str, Any] | None:
        with self._engine.connect() as connection:
            row = connection.execute(people.select().filter_by(id=person_id)).first()
        return dict(row.profile) if row else None

    def create(self, session: StoredSession) -> bool:
        """False if its idempotency key is taken."""
        try:
            with self._engine.begin() as connection:
                connection.execute(sessions.insert(), vars(session))
        except sa.exc.IntegrityError:
            return False
        return True

    def get(self, **having: str) -> StoredSession | None:
        return next(iter(self._sessions(sessions.select().filter_by(**having))), None)

    def newest(
        self,
        limit: int,
        after: StoredSession | None,
        statuses: Sequence[str],
        api_key: str | None,
        search: str | None,
        period: tuple[datetime | None, datetime | None],
    ) -> list[StoredSession]:
        c, (since, until) = sessions.c, period
        query = sessions.select().order_by(c.created_at.desc(), c.id.desc()).limit(limit)
        if after:
            tied = (c.created_at == after.created_at) & (c.id < after.id)
            query = query.where((c.created_at < after.created_at) | tied)
        if statuses:
            query = query.where(c.status.in_(statuses))
        if api_key:
            query = query.where(c.api_key == api_key)
        if search:
            query = query.where(c.words.contains(search.casefold(), autoescape=True))
        if since:
            query = query.where(c.created_at >= since)
        if until:
            query = query.where(c.created_at <= until)
        return self._sessions(query)

    def close(self, session_id: str) -> None:
        now, this = datetime.now(UTC), sessions.update().filter_by(id=session_id, status="open")
        with self._engine.begin() as connection:
            connection.execute(this.values(status="closed", ended_at=now, updated_at=now))

    def add_turn(
        self, session_id: str, new: StoredTurn, status: str, frames_last: timedelta | None
    ) -> bool:
        """False, and nothing is stored, if the session has ended or moved on."""
        index, now = new.turn.index, new.created_at
        this = sessions.update().filter_by(id=session_id, status="open", turn_count=index)
        changes = {
            "status": status,
            "turn_count": index + 1,
            "updated_at": now,
            "ended_at": None if status == "open" else now,
            "frames_expire_at": now + frames_last if frames_last else None,
        }
        row = vars(new) | {"session": session_id, "turn_index": index}
        with self._engine.begin() as connection:
            if not connection.execute(this.values(changes)).rowcount:
                return False
            connection.execute(turns.insert(), row | {"turn": new.turn.model_dump(mode="json")})
        return True

    def turns(self, session_id: str, after: int = -1, limit: int | None = None) -> list[StoredTurn]:
        query = turns.select().filter_by(session=session_id).where(turns.c.turn_index > after)
        with self._engine.connect() as connection:
            rows = connection.execute(query.order_by(turns.c.turn_index).limit(limit)).all()
        return [
            StoredTurn(r.id, r.created_at, r.request_sha256, Turn.model_validate(r.turn), r.facts)
            for r in rows
        ]

    def with_frames_expired(self, now: datetime) -> list[StoredSession]:
        return self._sessions(sessions.select().where(sessions.c.frames_expire_at <= now))

    def note_frames_erased(self, session_id: str) -> None:
        this = sessions.update().filter_by(id=session_id)
        with self._engine.begin() as connection:
            connection.execute(this.values(frames_expire_at=None))

    def _sessions(self, query: sa.Select[*tuple[Any, ...]]) -> list[StoredSession]:
        with self._engine.connect() as connection:
            return [StoredSession(**row) for row in connection.execute(query).mappings()]
