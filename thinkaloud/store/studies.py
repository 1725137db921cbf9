"""Studies, by handle."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from studies.script import Script
from thinkaloud.store.schema import studies

Status = Literal["draft", "active", "paused"]


@dataclass(frozen=True)
class Study:
    handle: str
    revision: int
    script: Script
    status: Status = "active"


class StudyStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def save(self, script: Script) -> Study:
        """A changed script is a new revision. Interviews already begun keep their own copy."""
        handle = script.study.handle
        assert handle is not None, "the loader names every study"
        stored = self.get(handle)
        if stored is not None and stored.script == script:
            return stored
        revision = stored.revision + 1 if stored else 1
        values = {
            "revision": revision,
            "script": script.model_dump(mode="json"),
            "updated_at": datetime.now(UTC),
        }
        with self._engine.begin() as connection:
            if stored is None:
                connection.execute(studies.insert().values(handle=handle, **values))
            else:
                connection.execute(studies.update().filter_by(handle=handle).values(values))
        return Study(handle, revision, script, stored.status if stored else "active")

    def get(self, handle: str) -> Study | None:
        with self._engine.connect() as connection:
            row = connection.execute(studies.select().filter_by(handle=handle)).first()
        return _study(row) if row else None

    def all(self) -> list[Study]:
        with self._engine.connect() as connection:
            return [_study(row) for row in connection.execute(studies.select().order_by("handle"))]


def _study(row: sa.Row[Any]) -> Study:
    return Study(row.handle, row.revision, Script.model_validate(row.script), row.status)
