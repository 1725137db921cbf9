"""What a segment's activity works with."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from capture.hearing import BargedIn, Hearing
from capture.listener import Listener
from capture.wire import Typed, Typing
from runtime.ledger import Ledger
from runtime.room import Room
from runtime.speaker import Speaker

Cue = Hearing | Typed | Typing


@dataclass(frozen=True)
class Stage:
    ledger: Ledger
    room: Room
    listener: Listener
    speaker: Speaker
    cues: asyncio.Queue[Cue]
    """What the participant has done since the activity began."""

    async def unless_interrupted(self, saying: Coroutine[Any, Any, None]) -> bool:
        """Says a line, and stops it if the participant cuts in. True if it was played out."""
        speech = asyncio.create_task(saying)
        interruption = asyncio.create_task(self._interruption())
        try:
            await asyncio.wait((speech, interruption), return_when=asyncio.FIRST_COMPLETED)
        finally:
            interruption.cancel()
            speech.cancel()
            await asyncio.wait((speech,))
        if speech.cancelled():
            return False
        speech.result()
        return True

    async def _interruption(self) -> None:
        while not isinstance(await self.cues.get(), BargedIn | Typed):
            pass
