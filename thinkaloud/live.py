"""The interviews that this process is running."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from capture.audio import Chunk
from capture.events import Event, InterviewStarted, Left
from capture.record import Entry, Kind, Record
from inference.piper import PiperVoice
from runtime.conductor import Conductor
from runtime.ledger import Ledger
from runtime.machine import Captured, Machine
from studies.recruiting import Answer
from thinkaloud.engines import Engines, Lineup
from thinkaloud.erasure import unless_erased
from thinkaloud.store import Store
from thinkaloud.store.studies import Study

SUSPEND_LIMIT_S = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Storage:
    """One interview's share of the store, off the event loop."""

    store: Store
    interview_id: str

    async def append(
        self, entries: Sequence[Entry[Event]], origins: Mapping[int, str], alive_ms: int
    ) -> None:
        await self._write(self.store.interviews.append, entries, origins, alive_ms)

    async def put_audio(self, chunk: Chunk) -> None:
        await self._write(self.store.files.put_audio, chunk)

    async def _write(self, write: Callable[..., None], *content: object) -> None:
        def guarded() -> None:
            with unless_erased(self.store, self.interview_id):
                write(self.interview_id, *content)

        await asyncio.to_thread(guarded)


class LiveInterviews:
    def __init__(
        self,
        store: Store,
        engines: Engines,
        *,
        on_begun: Callable[[Record], None],
        on_settled: Callable[[Record], None],
    ) -> None:
        self._store = store
        self._engines = engines
        self._on_begun = on_begun
        self._on_settled = on_settled
        self._conductors: dict[str, Conductor] = {}
        self._tasks: dict[Conductor, asyncio.Task[None]] = {}
        self._voices: set[PiperVoice] = set()
        self._opening = asyncio.Lock()

    async def lineup_for(self, study: Study) -> Lineup:
        return await asyncio.to_thread(self._engines.lineup, study.script.defaults.language)

    async def begin(
        self,
        study: Study,
        consent: str,
        participant: str | None,
        answers: Mapping[str, Answer] | None = None,
        kind: Kind = "live",
    ) -> str:
        """Starts an interview, and returns the token that opens it."""
        lineup = await self.lineup_for(study)
        machine = Machine(study.script)
        entries = machine.start(InterviewStarted(consent, lineup.names, dict(answers or {})))
        for fallback in lineup.fallbacks:
            entries += machine.handle(Captured(0, fallback), 0)
        entries += machine.handle(Left(), 0)  # until their first connection
        now = datetime.now(UTC)
        interview_id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        record = Record(interview_id, study.script, now, entries, participant, study.handle, kind)
        token = secrets.token_urlsafe(32)
        await asyncio.to_thread(self._store.interviews.create, record, study.revision, token)
        await self._open(interview_id, after_downtime=False)
        self._on_begun(record)
        return token

    async def find(self, token: str) -> Conductor | None:
        """The token's interview. One that has ended is opened again, to take late events."""
        interview_id = await asyncio.to_thread(self._store.interviews.id_for_token, token)
        if interview_id is None:
            return None
        conductor = self._conductors.get(interview_id)
        if conductor is not None and not conductor.closed:
            return conductor
        return await self._open(interview_id, after_downtime=True)

    async def resume_all(self) -> None:
        for interview_id in await asyncio.to_thread(self._store.interviews.running):
            await self._open(interview_id, after_downtime=True)

    async def suspend_all(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(SUSPEND_LIMIT_S):
                await asyncio.gather(*(each.suspend() for each in self._conductors.values()))
        for interview_id in list(self._conductors):
            await self.drop(interview_id)

    async def drop(self, interview_id: str) -> None:
        """Stops conducting an interview at once, and closes its connections."""
        async with self._opening:  # It may be opening for a reconnection just now.
            conductor = self._conductors.get(interview_id)
        if conductor is not None:
            task = self._tasks[conductor]
            task.cancel()
            await asyncio.wait((task,))

    def forget_spoken(self) -> None:
        """The local voice remembers sentences, and a question may have quoted someone."""
        for voice in self._voices:
            voice.forget()

    async def _open(self, interview_id: str, *, after_downtime: bool) -> Conductor | None:
        async with self._opening:
            conductor = self._conductors.get(interview_id)
            if conductor is None or conductor.closed:
                conductor = await self._load(interview_id, after_downtime)
                if conductor is None:
                    return None
                self._conductors[interview_id] = conductor
                task = self._tasks[conductor] = asyncio.create_task(conductor.run())
                task.add_done_callback(partial(self._forget, interview_id, conductor))
            return conductor

    async def _load(self, interview_id: str, after_downtime: bool) -> Conductor | None:
        stored = await asyncio.to_thread(self._store.interviews.get, interview_id)
        if stored is None:  # erased
            return None
        record, storage = stored.record, _Storage(self._store, interview_id)
        lineup = await asyncio.to_thread(self._engines.lineup, record.script.defaults.language)
        if isinstance(lineup.voice, PiperVoice):
            self._voices.add(lineup.voice)
        last_chunk = await asyncio.to_thread(self._store.files.last_audio, interview_id)
        clock = _interview_clock(record.started_at, stored.alive_ms)
        ledger = Ledger(record, stored.origins, storage, clock)
        if after_downtime:
            await ledger.restart(down_since_ms=stored.alive_ms)
        return Conductor(ledger, lineup.parts(ledger), storage, last_chunk, self._on_settled)

    def _forget(self, interview_id: str, conductor: Conductor, task: asyncio.Task[None]) -> None:
        del self._tasks[conductor]
        if self._conductors.get(interview_id) is conductor:
            del self._conductors[interview_id]
        if not task.cancelled() and (error := task.exception()):
            log.error(
                "Interview %s failed, and resumes on its next connection",
                interview_id,
                exc_info=error,
            )


def _interview_clock(started_at: datetime, at_least_ms: int) -> Callable[[], int]:
    """Reads the wall clock once, so that setting it cannot move an interview's time."""
    monotonic = asyncio.get_running_loop().time
    elapsed_s = max((datetime.now(UTC) - started_at).total_seconds(), at_least_ms / 1000)
    zero_s = monotonic() - elapsed_s
    return lambda: round((monotonic() - zero_s) * 1000)
