"""A talk segment as questions and answers that can be cited."""

from dataclasses import dataclass, field, replace

from capture.events import AssistantSaid, ParticipantSaid
from capture.record import Entry, Record
from debrief.briefing import THINKING_TAIL_MS
from studies.script import Script, Segment


@dataclass(frozen=True)
class Turn:
    question: Entry[AssistantSaid]
    goal: str | None
    moment: str | None
    answer: list[Entry[ParticipantSaid]] = field(default_factory=list)


def turns_in(record: Record, segment: str) -> list[Turn]:
    """A follow-up has its question's goal and moment. A repeat or a nudge opens no new turn, and
    whatever asked for the repeat is not an answer."""
    turns: list[Turn] = []
    lines: list[Entry[AssistantSaid] | Entry[ParticipantSaid]] = [
        *record.of(AssistantSaid, segment),
        *record.of(ParticipantSaid, segment),
    ]
    for entry in sorted(lines, key=lambda entry: (entry.t_ms, entry.id)):
        line = entry.event
        if isinstance(line, ParticipantSaid):
            if turns and entry.t_ms >= turns[0].question.t_ms + THINKING_TAIL_MS:
                turns[-1].answer.append(Entry(entry.id, entry.t_ms, segment, line))
        elif turns and line.move in ("repeat", "nudge"):
            if line.move == "repeat" and turns[-1].answer:
                turns[-1].answer.pop()
        else:
            turn = Turn(Entry(entry.id, entry.t_ms, segment, line), line.goal, line.moment)
            if turns and _follows_up(line, turns[-1].question.event):
                last = turns[-1]
                turn = replace(turn, goal=line.goal or last.goal, moment=line.moment or last.moment)
            turns.append(turn)
    return turns


def talk_from(segment_id: str, script: Script) -> Segment | None:
    """The talk segment that debriefs this observation, or this talk segment itself."""
    onward = script.segments[script.segments.index(script.segment(segment_id)) :]
    return next((segment for segment in onward if segment.mode == "talk"), None)


def _follows_up(line: AssistantSaid, previous: AssistantSaid) -> bool:
    return line.move == "probe" if line.topic is None else line.topic == previous.topic
