"""Gathers what an issue or a comment is written from."""

from dataclasses import replace
from typing import TYPE_CHECKING

import sqlalchemy as sa

from capture.record import Record
from extraction.report.people import People
from extraction.trackers.protocol import Text, TrackerName, marker
from extraction.trackers.text import Writer
from thinkaloud.store import Store
from thinkaloud.store.inbox import Evidence
from thinkaloud.store.schema import interviews

if TYPE_CHECKING:
    from thinkaloud.workspace import Workspace


def writer_for(workspace: "Workspace", about: Evidence) -> Writer:
    return Writer(
        _people(workspace.store, about), workspace.interviews.record, workspace.address.url
    )


def _people(store: Store, about: Evidence) -> People:
    """With the numbers of the study's report. Only an import has names inside its record, so a
    study of a thousand live interviews is not read whole."""
    script = store.interviews.script_of(about.interview_id)
    each = interviews.c
    query = sa.select(each.id, each.started_at, each.participant, each.kind).filter_by(
        study=about.study
    )
    with store.engine.connect() as connection:
        rows = connection.execute(query).all()
    records: list[Record] = []
    for id, started_at, participant, kind in rows:
        wanted = kind == "imported" or id == about.interview_id
        stored = store.interviews.get(id) if wanted else None
        outline = Record(id, script, started_at, (), participant, about.study, kind)
        records.append(stored.record if stored else outline)
    return People(records)


def addressed(text: Text, tracker: TrackerName | None, key: str) -> Text:
    """As that tracker gets it."""
    return replace(text, body=f"{text.body}\n\n{marker(key)}") if tracker == "github" else text
