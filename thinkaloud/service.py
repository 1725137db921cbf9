"""A running server: live interviews behind the routes, and the work that follows them."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Protocol

from filelock import FileLock, Timeout

from capture.record import Record
from thinkaloud import jobs
from thinkaloud.engines import Engines
from thinkaloud.erasure import finish_erasures, forget_speech, remove_leftovers
from thinkaloud.errors import Failure
from thinkaloud.live import LiveInterviews
from thinkaloud.server.app import create_app
from thinkaloud.server.network import listening
from thinkaloud.store import Store
from thinkaloud.store.erasures import Erasure
from thinkaloud.workspace import Workspace
from thinkaloud.workspace.upkeep import SERVER_LOCK, extract_queued, refresh_apart

THREADS = 32
"""Requests wait on the store in threads, and must leave some for running interviews."""
EXTRACTIONS_AT_ONCE = 4
POLL_S = 0.5
RETRY_S = 30
HOUR_S = 3600

log = logging.getLogger(__name__)


class Announcer(Protocol):
    def began(self, record: Record) -> None: ...

    def reported(self, record: Record) -> None: ...

    def failed(self, record: Record, error: Exception) -> None: ...

    def erased(self, note: Erasure) -> None: ...


@contextmanager
def sole_server(store: Store) -> Iterator[None]:
    """Two servers on one data folder would both conduct its running interviews."""
    try:
        # A command that asks whether a server runs holds the lock for an instant.
        held = FileLock(store.folder / SERVER_LOCK).acquire(timeout=0.2)
    except Timeout:
        raise Failure(
            f"Another thinkaloud is already serving {store.folder}. Name another folder with "
            "--data, or stop it and use `thinkaloud serve`, which serves every stored study."
        ) from None
    with held:
        yield


@asynccontextmanager
async def serving(
    workspace: Workspace, engines: Engines, listener: socket.socket, announcer: Announcer
) -> AsyncIterator[None]:
    store, courier = workspace.store, workspace.routing.courier
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    workspace.address.leave_in(store)
    extractions = _Extractions(store, announcer)
    live = LiveInterviews(store, engines, on_begun=announcer.began, on_settled=extractions.start)
    erasures = _ErasureWatch(store, live, announcer)
    async with AsyncExitStack() as stack:
        stack.enter_context(jobs.running_jobs(store, "server", engines.settings))
        stack.push_async_callback(extractions.finish)
        stack.push_async_callback(live.suspend_all)
        for interview_id in store.interviews.awaiting_extraction():
            extractions.start(workspace.interviews.record(interview_id))
        await live.adopt_orphans()
        for routine in (
            every(POLL_S, erasures.look),
            every(POLL_S, _in_thread(partial(extract_queued, store))),
            every(POLL_S, partial(refresh_apart, workspace), interrupt=True),
            every(POLL_S, _in_thread(courier.send_due)),
            every(POLL_S, _in_thread(courier.poll_due)),
            every(RETRY_S, _in_thread(partial(finish_erasures, store))),
            every(HOUR_S, _in_thread(workspace.care.erase_overdue)),
            every(HOUR_S, _in_thread(workspace.simulation.erase_expired_frames)),
            every(HOUR_S, _in_thread(partial(remove_leftovers, store))),
        ):
            await stack.enter_async_context(routine)
        await stack.enter_async_context(listening(create_app(workspace, live), listener))
        yield


@asynccontextmanager
async def every(
    pause_s: float, work: Callable[[], Awaitable[object]], *, interrupt: bool = False
) -> AsyncIterator[None]:
    """Does the work now, and again after each pause. On leaving, a round under way finishes,
    or with `interrupt` is cancelled."""
    stopping = asyncio.get_running_loop().create_future()

    async def repeat() -> None:
        while not stopping.done():
            try:
                await work()
            except Exception:
                log.exception("Background work failed, and will be tried again")
                await asyncio.wait([stopping], timeout=RETRY_S)
            await asyncio.wait([stopping], timeout=pause_s)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        stopping.set_result(None)
        if interrupt:
            task.cancel()
        await asyncio.wait([task])


def _in_thread(work: Callable[[], object]) -> Callable[[], Awaitable[object]]:
    return partial(asyncio.to_thread, work)


class _Extractions:
    def __init__(self, store: Store, announcer: Announcer) -> None:
        self._store = store
        self._announcer = announcer
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = asyncio.Semaphore(EXTRACTIONS_AT_ONCE)

    def start(self, record: Record) -> None:
        task = asyncio.create_task(self._extract(record))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def finish(self) -> None:
        await asyncio.gather(*self._tasks)

    async def _extract(self, record: Record) -> None:
        try:
            async with self._turns:
                await asyncio.to_thread(jobs.extract, record.id, record.entries[-1].id)
            announce = partial(self._announcer.reported, record)
        except Exception as error:
            announce = partial(self._announcer.failed, record, error)
        if await asyncio.to_thread(self._store.erasures.exists, record.id):
            announce()
        else:
            forget_speech()  # It was erased while the job was reading it.


class _ErasureWatch:
    """Any process may erase an interview. This one may be conducting it, and remember its words."""

    def __init__(self, store: Store, live: LiveInterviews, announcer: Announcer) -> None:
        self._store = store
        self._live = live
        self._announcer = announcer
        self._started_at = datetime.now(UTC)
        self._seen: set[str] = set()
        self._announced: set[str] = set()

    async def look(self) -> None:
        for note in await asyncio.to_thread(self._store.erasures.since, self._started_at):
            if note.id not in self._seen:
                self._seen.add(note.id)
                await self._live.drop(note.interview_id)
                forget_speech()
                self._live.forget_spoken()
            if note.finished and note.id not in self._announced:
                self._announced.add(note.id)
                self._announcer.erased(note)
