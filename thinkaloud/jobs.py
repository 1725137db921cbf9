"""Durable background jobs, on DBOS. They carry ids, never participant content."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Literal

from dbos import DBOS, SetWorkflowID
from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from inference.interfaces import ModelUnavailable
from thinkaloud import evidence, findings, reports
from thinkaloud.errors import Failure
from thinkaloud.evidence import JobModels
from thinkaloud.refreshing import refresh
from thinkaloud.settings import Settings
from thinkaloud.store import Store

# Fixed, so that a job left unfinished by one release is taken up by the next.
_WORKFLOW_VERSION = "1"

# DBOS is one to a process and finds its workflows by name, so what they work with is too.
_store: Store
_models: JobModels
_executor: Literal["server", "command"]
_models_for = cache(JobModels)

log = logging.getLogger(__name__)


@contextmanager
def running_jobs(
    store: Store, executor: Literal["server", "command"], settings: Settings
) -> Iterator[None]:
    """On entry, resumes the jobs that the same kind of executor left unfinished."""
    global _store, _models, _executor
    _store, _models, _executor = store, _models_for(settings), executor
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


def load_models(settings: Settings) -> None:
    """So that the first report does not wait for a download."""
    try:
        _models_for(settings).embedder()
    except ModelUnavailable as error:
        log.warning("Evidence cannot be extracted yet. %s", error)


def extract(interview_id: str, through_entry: int | None = None) -> None:
    """Runs once for each `through_entry`. With none, it runs again whatever ran before."""
    if failures := _run(f"extract-{interview_id}-{through_entry or uuid.uuid4()}", [interview_id]):
        raise Failure(failures[interview_id])


def extract_all(interview_ids: Sequence[str]) -> dict[str, str]:
    """Extracts each, then groups each study once. Returns the cause of each failure, by interview.
    Those that failed still await extraction."""
    return _run(f"extract-{uuid.uuid4()}", list(dict.fromkeys(interview_ids)))


def _run(job_id: str, interview_ids: list[str]) -> dict[str, str]:
    with SetWorkflowID(job_id):
        handle = DBOS.start_workflow(_extract, interview_ids)
    failures = handle.get_result()
    _store.chores.note_extractions(interview_ids, failures)
    if _executor == "command":
        refresh(_store, _models)  # such as the study that an import has left
    return failures


@DBOS.workflow(name="extract")
def _extract(interview_ids: list[str]) -> dict[str, str]:
    failures: dict[str, str] = {}
    studies: dict[str | None, dict[str, int]] = {}
    for interview_id in interview_ids:
        try:
            study, through_entry = _find_evidence(interview_id)
            studies.setdefault(study, {})[interview_id] = through_entry
            _write_report(interview_id)
        except Exception as error:
            failures[interview_id] = _cause(error)
    for study, read in studies.items():
        try:
            _find_findings(study, {id: entry for id, entry in read.items() if id not in failures})
        except Exception as error:
            failures = dict.fromkeys(read, _cause(error)) | failures
    return failures


def _may_pass(error: BaseException) -> bool:
    return not isinstance(error, Failure | ModelUnavailable)


@contextmanager
def _without_content() -> Iterator[None]:
    """DBOS stores a step's error, and an unforeseen one may repeat what a participant said."""
    try:
        yield
    except (Failure, ModelUnavailable, OSError, DBAPIError):
        raise
    except Exception as error:
        log.exception("A step of extraction failed")
        raise RuntimeError(f"an unexpected {type(error).__name__}, which is in the log") from None


def _cause(error: Exception) -> str:
    last = getattr(error, "errors", None)  # DBOS wraps the errors of a step that it retried.
    error = last[-1] if isinstance(last, list) and last else error
    return str(error).rstrip(".") or type(error).__name__


@DBOS.step(name="find_evidence", retries_allowed=True, should_retry=_may_pass)
@_without_content()
def _find_evidence(interview_id: str) -> tuple[str | None, int]:
    evidence.relisten(_store, _models, interview_id)
    through_entry = evidence.find_evidence(_store, _models, interview_id)
    return evidence.record_of(_store, interview_id).study, through_entry


@DBOS.step(name="write_report", retries_allowed=True, should_retry=_may_pass)
@_without_content()
def _write_report(interview_id: str) -> None:
    evidence.write_report(_store, interview_id)


@DBOS.step(name="find_findings", retries_allowed=True, should_retry=_may_pass)
@_without_content()
def _find_findings(study: str | None, read: dict[str, int]) -> None:
    findings.regroup(_store, study, _models.embedder)
    if _executor == "server":
        _store.chores.add(("regroup", study))  # Its report is written in another process.
    else:
        reports.write_study_report(_store, study)
    for interview_id, through_entry in read.items():
        _store.evidence.mark_extracted(interview_id, through_entry)
