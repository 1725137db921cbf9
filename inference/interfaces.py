"""What the rest of the product asks of a model. Audio is 16-bit little-endian mono PCM."""

from dataclasses import dataclass
from typing import Protocol

MICROPHONE_RATE = 16_000
MICROPHONE_BYTES_PER_MS = MICROPHONE_RATE * 2 // 1000


class ModelUnavailable(Exception):
    """A model could not be fetched or loaded. The message gives the cause and a way forward."""


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float


class Transcriber(Protocol):
    """Shared by all interviews."""

    @property
    def engine(self) -> str: ...

    async def transcribe(self, pcm: bytes, language: str, *, urgent: bool = False) -> Transcript:
        """Urgent work, which someone is waiting on, goes ahead of the rest."""


class Voice(Protocol):
    """Shared by all interviews."""

    @property
    def engine(self) -> str: ...

    @property
    def sample_rate(self) -> int: ...

    async def synthesize(self, sentence: str, *, urgent: bool = False) -> bytes:
        """Audio for one sentence. Asking again for a recent one costs nothing."""
