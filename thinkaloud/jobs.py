"""Durable background jobs, on DBOS. They carry ids, never participant content."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from dbos import DBOS, SetWorkflowID
from sqlalchemy import URL

from thinkaloud import evidence
from thinkaloud.store import Store

# Fixed, so that a job left unfinished by one release is taken up by the next.
_WORKFLOW_VERSION = "1"

_store: Store
"""DBOS is one to a process and finds its workflows by name, so their store is too."""


@contextmanager
def running_jobs(store: Store, executor: Literal["server", "command"]) -> Iterator[None]:
    """On entry, resumes the jobs that the same kind of executor left unfinished."""
    global _store
    _store = store
    url = URL.create("sqlite", database=str(store.folder / "jobs.db"))
    DBOS(
        config={
            "name": "thinkaloud",
            "system_database_url": url.render_as_string(),
            "application_version": _WORKFLOW_VERSION,
            "executor_id": executor,
            "log_level": "ERROR",
        }
    )
    DBOS.launch()
    try:
        yield
    finally:
        DBOS.destroy(workflow_completion_timeout_sec=5)


def extract(interview_id: str, through_entry: int | None = None) -> None:
    """Runs once for each `through_entry`. With none, it runs again whatever ran before."""
    with SetWorkflowID(f"extract-{interview_id}-{through_entry or uuid.uuid4()}"):
        handle = DBOS.start_workflow(_extract, interview_id)
    handle.get_result()


@DBOS.workflow(name="extract")
def _extract(interview_id: str) -> None:
    through_entry = _find_evidence(interview_id)
    _write_report(interview_id, through_entry)


@DBOS.step(name="find_evidence", retries_allowed=True)
def _find_evidence(interview_id: str) -> int:
    return evidence.find_evidence(_store, interview_id)


@DBOS.step(name="write_report", retries_allowed=True)
def _write_report(interview_id: str, through_entry: int) -> None:
    evidence.write_report(_store, interview_id)
    _store.evidence.mark_extracted(interview_id, through_entry)
