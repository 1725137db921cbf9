"""The record: one interview's ordered log, and the questions that everyone asks of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Generic, Literal, TypeVar, cast

from capture.events import (
    AssistantSaid,
    Event,
    FinalStatus,
    InterviewEnded,
    OutcomeOverridden,
    ParticipantSaid,
    SegmentEnded,
    SegmentStarted,
    TranscriptCorrected,
)
from capture.moments import Outcome
from studies.script import Script, Segment

Kind = Literal["live", "imported", "preview", "simulated"]
"""Only `live` and `imported` interviews count as people."""

E = TypeVar("E")
E_co = TypeVar("E_co", covariant=True)


@dataclass(frozen=True)
class Entry(Generic[E_co]):
    id: int
    """Its place in the log, from 1. A late entry has a high id and an early time."""
    t_ms: int
    """When it was captured; for speech, when the words began."""
    segment: str | None
    event: E_co


@dataclass(frozen=True)
class Span:
    """A segment as it ran."""

    segment: Segment
    start_ms: int
    end_ms: int | None = None
    ended: SegmentEnded | None = None
    overridden: Outcome | None = None

    @property
    def outcome(self) -> Outcome:
        """How the task ended. Meaningful for an observation."""
        if self.overridden:
            return self.overridden
        if self.ended is None:
            return "in_progress"
        match self.ended.reason:
            case "url" | "action":
                return "verified"
            case "max_duration":
                return "timed_out"
            case "stopped" | "abandoned":
                return "left"
            case _:
                return "gave_up" if self.ended.gave_up else "self_reported"


@dataclass(frozen=True)
class Record:
    id: str
    script: Script
    """The script as it stood when the interview began."""
    started_at: datetime
    entries: Sequence[Entry[Event]]
    participant: str | None = None
    study: str | None = None
    """The study's handle."""
    kind: Kind = "live"
    source: str | None = None
    """The name of the file that it was imported from."""
    timed: bool = True
    """False for a transcript without times, whose entries' times then only give their order."""

    @cached_property
    def timeline(self) -> list[Entry[Event]]:
        """The entries in the order in which things happened, with the transcript as corrected."""
        by_id = {entry.id: entry for entry in self.entries}
        for entry in self.entries:
            if isinstance(fix := entry.event, TranscriptCorrected):
                said = by_id[fix.entry_id]
                words: Event
                if isinstance(said.event, ParticipantSaid):
                    words = replace(said.event, text=fix.text, confidence=fix.confidence)
                else:  # an import's speaker, since found to be the interviewer
                    assert isinstance(said.event, AssistantSaid)
                    words = replace(said.event, text=fix.text)
                by_id[said.id] = replace(said, event=words)
        return sorted(by_id.values(), key=lambda entry: (entry.t_ms, entry.id))

    def of(self, kind: type[E], segment: str | None = None) -> list[Entry[E]]:
        """The timeline's entries of one kind, from one segment or from all."""
        return [
            cast("Entry[E]", entry)
            for entry in self.timeline
            if isinstance(entry.event, kind) and segment in (None, entry.segment)
        ]

    @cached_property
    def spans(self) -> dict[str, Span]:
        """The segments begun so far, by id and in order."""
        spans: dict[str, Span] = {}
        for entry in self.entries:
            if entry.segment is None:
                continue
            if isinstance(entry.event, SegmentStarted):
                spans[entry.segment] = Span(self.script.segment(entry.segment), entry.t_ms)
            elif isinstance(entry.event, SegmentEnded):
                begun = spans[entry.segment]
                spans[entry.segment] = Span(begun.segment, begun.start_ms, entry.t_ms, entry.event)
            elif isinstance(entry.event, OutcomeOverridden):
                spans[entry.segment] = replace(spans[entry.segment], overridden=entry.event.outcome)
        return spans

    @property
    def status(self) -> FinalStatus | None:
        """How the interview ended, or None while it runs."""
        return next((entry.event.status for entry in self.of(InterviewEnded)), None)
