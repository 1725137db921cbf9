"""Which words answer which line. The interviewer and extraction must agree on it."""

from dataclasses import dataclass, field

from capture.events import AssistantSaid, ParticipantSaid
from capture.record import Entry, Record

THINKING_TAIL_MS = 1200
"""Words begun this soon after a line began cannot be an answer to it."""


@dataclass(frozen=True)
class Asked:
    line: Entry[AssistantSaid]
    answer: list[Entry[ParticipantSaid]] = field(default_factory=list)

    @property
    def words(self) -> str:
        return " ".join(filter(None, (said.event.text.strip() for said in self.answer)))


def asked_in(record: Record, segment_id: str) -> list[Asked]:
    """A talk segment's lines, each with the words that followed it or cut into it.

    Someone who speaks as a line begins is still on their last thought. Those words join the
    answer before, and if they stopped the line, it counts as never asked.
    """
    asked: list[Asked] = []
    answers_from_ms = 0
    for entry in record.timeline:
        if entry.segment != segment_id:
            continue
        said = entry.event
        if isinstance(said, AssistantSaid):
            answers_from_ms = min(entry.t_ms + THINKING_TAIL_MS, said.end_ms)
            if asked and _went_unheard(asked[-1]) and asked[-1].line.event.text == said.text:
                asked.pop()
            asked.append(Asked(Entry(entry.id, entry.t_ms, segment_id, said)))
        elif isinstance(said, ParticipantSaid) and asked:
            answering = len(asked) - 1
            if entry.t_ms < answers_from_ms and not said.typed:
                answering -= 1
                if asked[-1].line.event.interrupted:
                    asked.pop()
                    answers_from_ms = 0
            if answering >= 0:
                asked[answering].answer.append(Entry(entry.id, entry.t_ms, segment_id, said))
    return asked


def _went_unheard(asked: Asked) -> bool:
    return asked.line.event.interrupted and not asked.words
