"""What every reader produces, and how it says that it cannot."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """One cue or speaker turn, with as much as the file says of it."""

    text: str
    speaker: str | None = None
    start_ms: int | None = None
    end_ms: int | None = None
    confidence: float = 1.0


class Unreadable(Exception):
    """The message gives the cause and, where there is one, the way forward."""


class NotATranscript(Unreadable):
    """A sound file of some other kind, such as a table of figures."""
