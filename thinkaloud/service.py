"""A running server: live interviews behind the routes, and extraction after each one."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Protocol

from filelock import FileLock, Timeout

from capture.record import Record
from thinkaloud import jobs
from thinkaloud.engines import Engines
from thinkaloud.erasure import erase
from thinkaloud.errors import Failure
from thinkaloud.evidence import record_of
from thinkaloud.live import LiveInterviews
from thinkaloud.server import create_app
from thinkaloud.server.enrolment import FindStudy
from thinkaloud.server.network import listening
from thinkaloud.store import Store


class Announcer(Protocol):
    def began(self, record: Record) -> None: ...

    def reported(self, record: Record) -> None: ...

    def failed(self, record: Record, error: Exception) -> None: ...


@contextmanager
def sole_server(store: Store) -> Iterator[None]:
    """Two servers on one data folder would both conduct its running interviews."""
    try:
        held = FileLock(store.folder / "server.lock").acquire(blocking=False)
    except Timeout:
        raise Failure(
            f"Another thinkaloud is already serving {store.folder}. Name another folder with "
            "--data, or stop it and use `thinkaloud serve`, which serves every stored study."
        ) from None
    with held:
        yield


@asynccontextmanager
async def serving(
    store: Store,
    engines: Engines,
    listener: socket.socket,
    *,
    find_study: FindStudy,
    public_url: str | None,
    announcer: Announcer,
) -> AsyncIterator[None]:
    extractions: set[asyncio.Task[None]] = set()

    def extract(record: Record) -> None:
        task = asyncio.create_task(_extract(record, announcer))
        extractions.add(task)
        task.add_done_callback(extractions.discard)

    async def withdraw(interview_id: str) -> None:
        await live.drop(interview_id)
        await asyncio.to_thread(erase, store, interview_id)

    async with AsyncExitStack() as stack:
        stack.enter_context(jobs.running_jobs(store, "server", engines.settings))
        stack.push_async_callback(_finish, extractions)
        live = LiveInterviews(store, engines, on_begun=announcer.began, on_settled=extract)
        stack.push_async_callback(live.suspend_all)
        for interview_id in store.interviews.awaiting_extraction():
            extract(record_of(store, interview_id))
        await live.resume_all()
        await stack.enter_async_context(
            listening(create_app(store, live, find_study, withdraw, public_url), listener)
        )
        yield


async def _extract(record: Record, announcer: Announcer) -> None:
    try:
        await asyncio.to_thread(jobs.extract, record.id, record.entries[-1].id)
    except Exception as error:
        announcer.failed(record, error)
    else:
        announcer.reported(record)


async def _finish(extractions: set[asyncio.Task[None]]) -> None:
    await asyncio.gather(*extractions)
