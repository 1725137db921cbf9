"""Lists of studies and interviews, with their counts. No query here is made once a row."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from capture.events import FinalStatus
from capture.record import Kind
from thinkaloud.store.chores import chores, extraction_failures
from thinkaloud.store.groupings import CARDS, Row
from thinkaloud.store.interviews import RUNNING
from thinkaloud.store.paging import Page
from thinkaloud.store.schema import card_decisions, cards, entries, interviews

InterviewStatus = Literal["running"] | FinalStatus
Extraction = Literal["pending", "done", "failed"]

HUMAN_KINDS = ("live", "imported")
REVIEW_STATUS = sa.func.coalesce(card_decisions.c.review_status, "needs_review")


@dataclass(frozen=True)
class StudyCounts:
    """Of people. Previews, simulated participants and excluded interviews are left out."""

    interviews: int = 0
    running: int = 0
    evidence: int = 0
    needs_review: int = 0
    findings: int = 0


@dataclass(frozen=True)
class InterviewSummary:
    id: str
    study: str | None
    revision: int | None
    participant: str | None
    kind: Kind
    source: str | None
    status: InterviewStatus
    excluded: bool
    started_at: datetime
    duration_ms: int | None
    evidence_count: int
    extraction: Extraction
    extraction_error: str | None


class Listings:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def study_counts(self, handle: str | None = None) -> dict[str, StudyCounts]:
        study, count = interviews.c.study, sa.func.count
        counted = interviews.c.kind.in_(HUMAN_KINDS) & ~interviews.c.excluded
        held = sa.select(
            study,
            count().label("interviews"),
            count().filter(interviews.c.status == RUNNING).label("running"),
        )
        found = sa.select(
            study,
            count().label("evidence"),
            count().filter(REVIEW_STATUS == "needs_review").label("needs_review"),
            count(cards.c.finding.distinct()).label("findings"),
        )
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        with self._engine.connect() as connection:
            for query in (held, found.select_from(CARDS).where(REVIEW_STATUS != "dismissed")):
                query = query.where(counted, study == handle if handle else study.is_not(None))
                for row in connection.execute(query.group_by(study)).mappings():
                    counts[row["study"]].update({k: v for k, v in row.items() if k != "study"})
        return {handle: StudyCounts(**each) for handle, each in counts.items()}

    def interviews(self, limit: int, offset: int, **equal: object) -> Page[InterviewSummary]:
        """Newest first. A filter of None is no filter."""
        chosen = [interviews.c[name] == value for name, value in equal.items() if value is not None]
        newest = interviews.c.started_at.desc(), interviews.c.id.desc()
        ids = (
            sa.select(interviews.c.id).where(*chosen).order_by(*newest).limit(limit).offset(offset)
        )
        total = sa.select(sa.func.count()).select_from(interviews).where(*chosen)
        with self._engine.connect() as connection:
            rows = connection.execute(_SUMMARIES.where(interviews.c.id.in_(ids)).order_by(*newest))
            return Page.of([_summary(row) for row in rows], connection.scalar(total) or 0, offset)


_SUMMARIES = sa.select(
    *(column for column in interviews.c if column.name not in ("script", "token_hash")),
    extraction_failures.c.cause,
    sa.select(sa.func.max(entries.c.t_ms))
    .where(entries.c.interview == interviews.c.id, entries.c.segment.is_not(None))
    .scalar_subquery()
    .label("duration_ms"),
    sa.select(sa.func.count())
    .select_from(cards.outerjoin(card_decisions, card_decisions.c.card == cards.c.id))
    .where(cards.c.interview == interviews.c.id, REVIEW_STATUS != "dismissed")
    .scalar_subquery()
    .label("evidence_count"),
    interviews.c.id.in_(sa.select(chores.c.subject).filter_by(kind="extract")).label("queued"),
).select_from(interviews.outerjoin(extraction_failures))


def _summary(row: Row) -> InterviewSummary:
    extraction: Extraction = "done"
    if row.cause and not row.queued:
        extraction = "failed"
    elif row.queued or row.status == RUNNING or row.extracted_through < row.last_entry:
        extraction = "pending"
    duration_ms = row.alive_ms if row.status == RUNNING else row.duration_ms
    return InterviewSummary(
        id=row.id,
        study=row.study,
        revision=row.revision,
        participant=row.participant,
        kind=row.kind,
        source=row.source,
        status=row.status,
        excluded=row.excluded,
        started_at=row.started_at,
        duration_ms=duration_ms if row.timed else None,
        evidence_count=row.evidence_count,
        extraction=extraction,
        extraction_error=row.cause if extraction == "failed" else None,
    )
