"""Finds the words that are in an interview's audio, and that a fault kept out of its transcript.

A listener delivers in spoken order, so a crash can only have caught what follows the last thing
delivered. The line that the assistant was saying is lost with it, which is why echo is kept out by
the clock and not, as in a live interview, by its words.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from capture.audio import Chunk
from capture.echo import ECHO_DELAY_MS
from capture.events import AssistantSaid, CaptureGap, ParticipantSaid, ServerRestarted
from capture.record import Entry, Record, Span
from capture.recorded_speech import speech_in
from capture.utterances import TAIL_MS, Utterance
from debrief.patience import SILENCE_S
from inference.interfaces import MICROPHONE_BYTES_PER_MS, Transcriber

QUICKEST_REPLY_MS = 500
SHORTEST_WORD_MS = 200
GAP_MARGIN_MS = 300
"""A gap has the voice's own times, without its soft first and last sounds."""
LINES_SAMPLED = 3
SHORTEST_SAMPLE_MS = 1_000

Audio = Callable[[int, int], Iterable[Chunk]]
"""The chunks that reach into a stretch."""


class Stretch(NamedTuple):
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class _Crash:
    t_ms: int
    known: Record
    """What had been stored by then."""

    @property
    def undelivered(self) -> Stretch:
        return Stretch(max((each.end_ms for each in _delivered(self.known)), default=0), self.t_ms)


async def untranscribed(record: Record, audio: Audio, *, cut_short: bool) -> list[Utterance]:
    """`cut_short`: its last server died after the end, when a restart is no longer recorded."""
    crashes = [_crash(record, each.id, each.t_ms) for each in record.of(ServerRestarted)]
    if cut_short:
        ended_ms = max(span.end_ms or 0 for span in record.spans.values())
        crashes.append(_crash(record, record.entries[-1].id, ended_ms))
    suspect = [crash.undelivered for crash in crashes]
    suspect += [Stretch(a - GAP_MARGIN_MS, b + GAP_MARGIN_MS) for a, b in _failures(record)]
    # A stretch is stored whole, so one with any recovered words has been seen to.
    done = [each.t_ms for each in record.of(ParticipantSaid) if each.event.recovered_by]
    suspect = [each for each in _joined(suspect) if not any(_holds(each, ms) for ms in done)]
    if not suspect:
        return []
    spoken = [Stretch(e.t_ms, e.event.end_ms + TAIL_MS) for e in _spoken(record)]
    lines = [Stretch(e.t_ms, e.event.end_ms) for e in record.of(AssistantSaid)]
    for crash in crashes:
        lines += await _unrecorded_line(crash, record, audio)
    taken = spoken + [Stretch(start_ms, end_ms + ECHO_DELAY_MS) for start_ms, end_ms in lines]
    cuts_ms = [span.start_ms for span in record.spans.values()]
    return [u for each in _without(suspect, taken) for u in await _voices(audio, each, cuts_ms)]


async def transcribe(
    record: Record, utterances: Sequence[Utterance], transcriber: Transcriber
) -> list[Entry[ParticipantSaid]]:
    """The entries have no ids yet."""
    found = []
    for each in utterances:
        heard = await transcriber.transcribe(each.pcm, record.script.defaults.language)
        if heard.text:
            said = ParticipantSaid(
                heard.text,
                each.end_ms,
                confidence=heard.confidence,
                recovered_by=transcriber.engine,
            )
            span = _span_at(record, (each.start_ms + each.end_ms) // 2)
            found.append(Entry(0, each.start_ms, span.segment.id, said))
    return found


# The record


def _crash(record: Record, before_id: int, t_ms: int) -> _Crash:
    known = tuple(
        entry
        for entry in record.entries
        if entry.id <= before_id
        and not (isinstance(entry.event, ParticipantSaid) and entry.event.recovered_by)
    )
    return _Crash(t_ms, replace(record, entries=known))


def _spoken(record: Record) -> list[Entry[ParticipantSaid]]:
    return [entry for entry in record.of(ParticipantSaid) if not entry.event.typed]


def _failures(record: Record) -> list[Stretch]:
    gaps = (gap for gap in record.of(CaptureGap) if gap.event.cause == "transcription_failed")
    return [Stretch(gap.t_ms, gap.event.end_ms) for gap in gaps]


def _delivered(record: Record) -> list[Stretch]:
    return [Stretch(e.t_ms, e.event.end_ms) for e in _spoken(record)] + _failures(record)


def _span_at(record: Record, t_ms: int) -> Span:
    return [span for span in record.spans.values() if span.start_ms <= t_ms][-1]


# Echo


async def _unrecorded_line(crash: _Crash, record: Record, audio: Audio) -> list[Stretch]:
    """When the assistant may have been heard saying a line that the crash kept off the record."""
    span = _span_at(crash.known, crash.t_ms)
    if span.segment.mode == "observe":
        return []
    if span.segment.mode == "speak":
        return [Stretch(span.start_ms, crash.t_ms)]
    if await _is_deaf_to_the_assistant(record, audio, crash.t_ms):
        return []
    return [Stretch(_earliest_next_line_ms(crash.known, span), crash.t_ms)]


def _earliest_next_line_ms(known: Record, span: Span) -> int:
    lines = known.of(AssistantSaid, span.segment.id)
    if not lines:
        return span.start_ms
    last = lines[-1]
    if last.event.interrupted:
        return last.event.end_ms
    ends_ms = [each.event.end_ms for each in known.of(ParticipantSaid)]
    ends_ms += [each.end_ms for each in _failures(known)]
    replies_ms = [end_ms + QUICKEST_REPLY_MS for end_ms in ends_ms if end_ms > last.t_ms]
    return min([last.event.end_ms + SILENCE_S * 1000, *replies_ms])


async def _is_deaf_to_the_assistant(record: Record, audio: Audio, near_ms: int) -> bool:
    """As with headphones: the microphone was on during the nearest lines, and caught no voice."""
    lines = [Stretch(each.t_ms, each.event.end_ms) for each in record.of(AssistantSaid)]
    lines.sort(key=lambda line: abs(line.start_ms - near_ms))
    samples = 0
    for line in lines:
        recorded_bytes = sum(len(chunk.pcm) for chunk in _within(audio, line))
        if recorded_bytes < SHORTEST_SAMPLE_MS * MICROPHONE_BYTES_PER_MS:
            continue
        if await _voices(audio, line):
            return False
        if (samples := samples + 1) == LINES_SAMPLED:
            break
    return samples > 0


# The audio


async def _voices(audio: Audio, stretch: Stretch, cuts_ms: Sequence[int] = ()) -> list[Utterance]:
    found = speech_in(_within(audio, stretch), cuts_ms)
    return [each async for each in found if each.end_ms - each.start_ms >= SHORTEST_WORD_MS]


def _within(audio: Audio, stretch: Stretch) -> Iterable[Chunk]:
    for chunk in audio(*stretch):
        skipped_ms, kept_ms = (max(0, ms - chunk.t_ms) for ms in stretch)
        pcm = chunk.pcm[skipped_ms * MICROPHONE_BYTES_PER_MS : kept_ms * MICROPHONE_BYTES_PER_MS]
        if pcm:
            yield Chunk(chunk.number, chunk.t_ms + skipped_ms, pcm)


# Stretches


def _holds(stretch: Stretch, t_ms: int) -> bool:
    return stretch.start_ms <= t_ms < stretch.end_ms


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for each in sorted(each for each in stretches if each.start_ms < each.end_ms):
        if joined and each.start_ms <= joined[-1].end_ms:
            joined[-1] = Stretch(joined[-1].start_ms, max(joined[-1].end_ms, each.end_ms))
        else:
            joined.append(each)
    return joined


def _without(stretches: list[Stretch], holes: Iterable[Stretch]) -> list[Stretch]:
    for hole in _joined(holes):
        before = (Stretch(start, min(end, hole.start_ms)) for start, end in stretches)
        after = (Stretch(max(start, hole.end_ms), end) for start, end in stretches)
        stretches = _joined([*before, *after])
    return stretches
