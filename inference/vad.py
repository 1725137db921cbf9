"""Streaming voice detection for every interview at once.

It runs on the event loop, a few milliseconds at a time: a thread would cost more than the model.
"""

import asyncio
import math
import statistics
from collections import deque
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from inference import silero
from inference.silero import CONTEXT_SAMPLES, WINDOW_SAMPLES, Floats

WINDOW_MS = 32
WINDOW_BYTES = WINDOW_SAMPLES * 2

_CONTEXT_BYTES = CONTEXT_SAMPLES * 2
_FRESH_MEMORY = np.zeros(silero.MEMORY_SHAPE, np.float32)
_FULL_SCALE = np.float32(1 / 32768)
_NO_VOICE = 0.1
# After a spell of typing, Silero stays deaf to a quiet voice unless its memory is cleared.
_FORGET_AFTER_WINDOWS = 24
# From then on it is not asked about windows as loud as the empty room was, to within this.
_SAME_LEVEL_DB = 2
_FAINTEST_DB = -75

_STEPS_A_RUN = 4
_STREAMS_A_RUN = 32
_CROWD = 10
_GATHER_S = 0.03
"""In a crowd, audio waits this long for others to share its run."""


class VoiceDetector:
    """The state of one unbroken stream."""

    def __init__(self) -> None:
        self._context = bytes(_CONTEXT_BYTES)
        self._memory = _FRESH_MEMORY
        self._quiet_db: list[float] = []
        self._room_db: float | None = None

    async def score(self, pcm: bytes, *, behind: bool = False) -> list[tuple[float, float]]:
        """For each window of `pcm`, a whole number of them: how likely a voice is, and its dB.

        A stream that is `behind` has more audio in hand, and does not wait for company.
        """
        windows, self._context = _windows(self._context + pcm), pcm[-_CONTEXT_BYTES:]
        own = windows[:, CONTEXT_SAMPLES:]
        energies = np.vecdot(own, own).tolist()
        levels_db = [10 * math.log10(energy / WINDOW_SAMPLES + 1e-10) for energy in energies]
        scores: list[float] = []
        while (done := len(scores)) < len(levels_db):
            if self._is_empty_room(levels_db[done]):
                scores.append(0)
                continue
            # A run ends wherever the memory may be cleared, so frames of any size score alike.
            steps = min(_STEPS_A_RUN, _FORGET_AFTER_WINDOWS - len(self._quiet_db))
            voices, self._memory = await _shared_runs().ask(
                self,
                windows[done : done + steps],
                self._memory,
                behind=behind or len(windows) > _STEPS_A_RUN,
            )
            self._follow_quiet(voices, levels_db[done : done + steps])
            scores += voices
        return list(zip(scores, levels_db, strict=True))

    def _is_empty_room(self, level_db: float) -> bool:
        if self._room_db is None:
            return False
        return abs(max(level_db, _FAINTEST_DB) - self._room_db) < _SAME_LEVEL_DB

    def _follow_quiet(self, voices: list[float], levels_db: list[float]) -> None:
        self._room_db = None
        for voice, level_db in zip(voices, levels_db, strict=True):
            if voice < _NO_VOICE:
                self._quiet_db.append(level_db)
            else:
                self._quiet_db.clear()
        if len(self._quiet_db) == _FORGET_AFTER_WINDOWS:
            self._room_db = max(statistics.median(self._quiet_db), _FAINTEST_DB)
            self._memory, self._quiet_db = _FRESH_MEMORY, []


def _windows(pcm: bytes) -> Floats:
    """They overlap, since each begins with the end of the one before."""
    shape = (len(pcm) // WINDOW_BYTES, CONTEXT_SAMPLES + WINDOW_SAMPLES)
    samples = np.ndarray(shape, "<i2", pcm, strides=(WINDOW_BYTES, 2))
    return samples.astype(np.float32) * _FULL_SCALE


@dataclass(slots=True)
class _Request:
    windows: Floats
    memory: Floats
    answer: asyncio.Future[tuple[list[float], Floats]]


class _SharedRuns:
    """Gathers one event loop's streams: a window costs far less in company than alone."""

    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self._recent_askers: deque[int] = deque(maxlen=2 * _CROWD)

    def ask(
        self, asker: VoiceDetector, windows: Floats, memory: Floats, *, behind: bool
    ) -> asyncio.Future[tuple[list[float], Floats]]:
        loop, batch = asyncio.get_running_loop(), self._waiting
        batch.append(request := _Request(windows, memory, loop.create_future()))
        self._recent_askers.append(id(asker))
        if len(batch) == 1:
            crowded = len(set(self._recent_askers)) >= _CROWD
            loop.call_later(_GATHER_S if crowded else 0, self._run, batch)
        if len(batch) == _STREAMS_A_RUN:
            self._waiting = []
        if behind or batch is not self._waiting:
            loop.call_soon(self._run, batch)
        return request.answer

    def _run(self, batch: list[_Request]) -> None:
        requests = [request for request in batch if not request.answer.done()]
        if batch is self._waiting:
            self._waiting = []
        batch.clear()
        if not requests:
            return
        try:
            results = silero.run([r.windows for r in requests], [r.memory for r in requests])
        except Exception as error:
            for request in requests:
                request.answer.set_exception(error)
        else:
            for request, voices, memory in zip(requests, *results, strict=True):
                request.answer.set_result((voices, memory))


_runs: WeakKeyDictionary[asyncio.AbstractEventLoop, _SharedRuns] = WeakKeyDictionary()


def _shared_runs() -> _SharedRuns:
    loop = asyncio.get_running_loop()
    return _runs.get(loop) or _runs.setdefault(loop, _SharedRuns())
