"""Interviews and their append-only records."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from capture.events import Event, Identified, InterviewEnded
from capture.record import Entry, Record
from studies.script import Script
from thinkaloud.store.schema import cards, entries, interviews, studies

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
RUNNING = "running"


class StudyFull(Exception):
    pass


@dataclass(frozen=True)
class StoredInterview:
    record: Record
    origins: frozenset[str]
    """The browser's reports that are in the record."""
    alive_ms: int
    """The last time at which a server was known to be running it."""


class InterviewStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def create(self, record: Record, revision: int | None, token: str | None) -> None:
        row = interviews.insert().values(
            id=record.id,
            study=record.study,
            revision=revision,
            script=record.script.model_dump(mode="json"),
            participant=record.participant,
            kind=record.kind,
            source=record.source,
            timed=record.timed,
            token_hash=token and _hashed(token),
            started_at=record.started_at,
            status=RUNNING,
            last_entry=0,
            alive_ms=0,
            extracted_through=0,
        )
        with self._engine.begin() as connection:
            if record.kind == "live" and record.script.study.max_participants:
                # Writing to the study's row makes enrolments take turns, on either database.
                turn = studies.update().filter_by(handle=record.study)
                connection.execute(turn.values(revision=studies.c.revision))
                if _is_full(connection, record.script):
                    raise StudyFull
            connection.execute(row)
            _append(connection, record.id, record.entries, {}, alive_ms=0)

    def rewrite_import(self, record: Record, revision: int) -> None:
        """The one change that is not an append: an import's roles are our reading of the file,
        not something that happened. The interview then awaits extraction again."""
        assert record.kind == "imported"
        details = {
            "study": record.study,
            "revision": revision,
            "script": record.script.model_dump(mode="json"),
            "participant": record.participant,
            "last_entry": max(e.id for e in record.of(InterviewEnded)),
            "extracted_through": 0,
        }
        this = interviews.c.id == record.id
        moved = sa.select(interviews.c.id).where(this, interviews.c.study != record.study)
        with self._engine.begin() as connection:
            # Its cards must not stay in the findings of a study that it leaves.
            connection.execute(cards.delete().where(cards.c.interview.in_(moved)))
            connection.execute(entries.delete().filter_by(interview=record.id))
            connection.execute(entries.insert(), _rows(record.id, record.entries, {}))
            connection.execute(interviews.update().where(this).values(details))

    def append(
        self,
        interview_id: str,
        new: Sequence[Entry[Event]],
        origins: Mapping[int, str],
        alive_ms: int,
    ) -> None:
        with self._engine.begin() as connection:
            _append(connection, interview_id, new, origins, alive_ms)

    def get(self, interview_id: str) -> StoredInterview | None:
        log = entries.select().filter_by(interview=interview_id).order_by(entries.c.id)
        with self._engine.connect() as connection:
            row = connection.execute(interviews.select().filter_by(id=interview_id)).first()
            rows = connection.execute(log).all()
        if row is None:
            return None
        record = Record(
            row.id,
            Script.model_validate(row.script),
            row.started_at,
            tuple(Entry(r.id, r.t_ms, r.segment, _EVENT.validate_python(r.event)) for r in rows),
            row.participant,
            row.study,
            row.kind,
            row.source,
            row.timed,
        )
        return StoredInterview(record, frozenset(r.origin for r in rows if r.origin), row.alive_ms)

    def script_of(self, interview_id: str) -> Script:
        query = sa.select(interviews.c.script).filter_by(id=interview_id)
        with self._engine.connect() as connection:
            return Script.model_validate(connection.scalar(query))

    def is_full(self, script: Script) -> bool:
        with self._engine.connect() as connection:
            return _is_full(connection, script)

    def erase(self, interview_id: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(interviews.delete().filter_by(id=interview_id))

    def id_for_token(self, token: str) -> str | None:
        return next(iter(self._ids(interviews.c.token_hash == _hashed(token))), None)

    def running(self) -> list[str]:
        return self._ids(interviews.c.status == RUNNING)

    def awaiting_extraction(self) -> list[str]:
        behind = interviews.c.extracted_through < interviews.c.last_entry
        return self._ids((interviews.c.status != RUNNING) & behind)

    def _ids(self, condition: sa.ColumnElement[bool]) -> list[str]:
        query = sa.select(interviews.c.id).where(condition).order_by(interviews.c.started_at)
        with self._engine.connect() as connection:
            return list(connection.scalars(query))


def _is_full(connection: sa.Connection, script: Script) -> bool:
    """Someone who stops, is abandoned or is excluded gives their place up."""
    if script.study.max_participants is None:
        return False
    theirs = sa.select(sa.func.count()).select_from(interviews)
    theirs = theirs.filter_by(study=script.study.handle, kind="live", excluded=False)
    taken = connection.execute(theirs.where(interviews.c.status.in_((RUNNING, "completed"))))
    return taken.scalar_one() >= script.study.max_participants


def _append(
    connection: sa.Connection,
    interview_id: str,
    new: Sequence[Entry[Event]],
    origins: Mapping[int, str],
    alive_ms: int,
) -> None:
    summary: dict[str, object] = {"alive_ms": alive_ms}
    for entry in new:
        summary["last_entry"] = entry.id
        if isinstance(entry.event, InterviewEnded):
            summary["status"] = entry.event.status
        elif isinstance(entry.event, Identified):
            summary["participant"] = entry.event.participant
    if new:
        connection.execute(entries.insert(), _rows(interview_id, new, origins))
    connection.execute(interviews.update().filter_by(id=interview_id).values(summary))


def _rows(
    interview_id: str, new: Sequence[Entry[Event]], origins: Mapping[int, str]
) -> list[dict[str, object]]:
    return [
        {
            "interview": interview_id,
            "id": entry.id,
            "t_ms": entry.t_ms,
            "segment": entry.segment,
            "event": _EVENT.dump_python(entry.event, mode="json"),
            "origin": origins.get(entry.id),
        }
        for entry in new
    ]


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
