"""Does the chores that changes leave: extraction, grouping and reports."""

import asyncio
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from thinkaloud.errors import Failure
from thinkaloud.store import Store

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


def do_chores(workspace: "Workspace") -> None:
    """All of them, here and now, for when no server is running."""
    from thinkaloud.evidence import JobModels
    from thinkaloud.refreshing import refresh

    store, settings = workspace.store, workspace.settings
    if any(chore.kind == "extract" for chore in store.chores.due()):
        from thinkaloud import jobs

        with jobs.running_jobs(store, "command", settings):
            extract_queued(store)
    refresh(store, JobModels(settings))


def extract_queued(store: Store) -> None:
    from thinkaloud import jobs

    due = [chore for chore in store.chores.due() if chore.kind == "extract"]
    if ids := [*filter(store.erasures.exists, (chore.subject or "" for chore in due))]:
        failures = jobs.extract_all(ids)
        for interview_id in filter(store.erasures.exists, failures):
            log.error("Extraction of %s failed: %s.", interview_id, failures[interview_id])
    store.chores.done(due)


async def refresh_apart(workspace: "Workspace") -> None:
    """Runs `thinkaloud.refreshing`, if there is anything for it to do."""
    due = await asyncio.to_thread(workspace.store.chores.due)
    if all(chore.kind == "extract" for chore in due):
        return
    folders = (str(workspace.store.folder), str(workspace.settings.models or ""))
    # Isolated from the working folder's modules, and from the terminal's Ctrl-C.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "thinkaloud.refreshing", *folders),
        stdin=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        if status := await process.wait():
            raise Failure(f"Refreshing the reports ended with status {status}.")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
