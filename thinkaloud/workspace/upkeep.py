"""Does the chores that changes leave: extraction, grouping and reports."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from thinkaloud.store.chores import Chore

if TYPE_CHECKING:
    from thinkaloud.workspace import Workspace

SERVER_LOCK = "server.lock"

log = logging.getLogger(__name__)


def is_served(folder: Path) -> bool:
    """If so, the server does the chores."""
    try:
        with FileLock(folder / SERVER_LOCK).acquire(blocking=False):
            return False
    except Timeout:
        return True


def do_chores(workspace: "Workspace", *, jobs_running: bool) -> None:
    """Each is done once, however often it was asked for. A crash leaves it to be done again."""
    store = workspace.store
    if not (due := store.chores.due()):
        return
    from thinkaloud import evidence, jobs

    if ids := [*filter(store.erasures.exists, _interviews(due, "extract"))]:
        running: AbstractContextManager[None] = nullcontext()
        if not jobs_running:
            running = jobs.running_jobs(store, "command", workspace.settings)
        with running:
            failures = jobs.extract_all(ids)
        store.chores.note_extractions(ids, failures)
        for interview_id in filter(store.erasures.exists, failures):
            log.error("Extraction of %s failed: %s.", interview_id, failures[interview_id])
    store.chores.done([chore for chore in due if chore.kind == "extract"])
    for interview_id in filter(store.erasures.exists, _interviews(due, "report")):
        _attempt(
            f"The report of {interview_id}", partial(evidence.write_report, store, interview_id)
        )
    for study in {chore.subject for chore in due if chore.kind == "regroup"}:
        _attempt(f"The findings of {study}", partial(_refresh_study, workspace, study))
    store.chores.done(due)


def _interviews(due: Sequence[Chore], kind: str) -> list[str]:
    return sorted({chore.subject for chore in due if chore.kind == kind and chore.subject})


def _refresh_study(workspace: "Workspace", study: str | None) -> None:
    from thinkaloud import findings, jobs, reports

    findings.regroup(workspace.store, study, jobs._models_for(workspace.settings).embedder)
    reports.write_study_report(workspace.store, study)


def _attempt(what: str, work: Callable[[], None]) -> None:
    """One failure holds up no other chore. The next change to the same thing tries again."""
    try:
        work()
    except Exception as error:
        log.error("%s could not be refreshed: %s", what, error)
