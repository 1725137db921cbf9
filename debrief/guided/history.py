"""What has been said so far, read afresh for each turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from debrief.guided.replies import Reply, reply_in
from debrief.guided.text import gist, holds, padded, sentences
from debrief.guided.topic import Topic
from debrief.interviewer import Briefing, Exchange, Line

IN_WRAP_UP = "@wrap-up"
"""Ends the topic of a question asked after the wrap-up, the only trace of when that came."""


@dataclass(frozen=True)
class Turn:
    line: Line
    answer: str
    reply: Reply


class History:
    def __init__(self, briefing: Briefing, conversation: Sequence[Exchange]) -> None:
        subject = _subject(briefing)
        self.turns = [Turn(e.line, e.answer, reply_in(e, subject)) for e in conversation]
        self.earlier = briefing.earlier
        everything = (*briefing.earlier, *conversation)
        self.answers = [exchange.answer for exchange in everything]
        self._spoken = "".join(padded(exchange.line.text) for exchange in everything)

    def times_said(self, phrase: str) -> int:
        return self._spoken.count(padded(phrase))

    def unsaid(self, wordings: Iterable[str]) -> str | None:
        """The first wording whose question has not been put in this interview."""
        return next((text for text in wordings if not self.times_said(sentences(text)[-1])), None)

    def freshest(self, choices: Sequence[str]) -> str:
        return min(choices, key=self.times_said)

    def said_here(self, phrase: str) -> bool:
        return any(holds(turn.line.text, phrase) for turn in self.turns)

    def on(self, topic: Topic) -> list[Turn]:
        return [turn for turn in self.turns if is_about(turn.line, topic)]

    @property
    def turns_since_wrap_up(self) -> int:
        late = [(turn.line.topic or "").endswith(IN_WRAP_UP) for turn in self.turns]
        return len(late) - late.index(True) if any(late) else 0

    @property
    def thread(self) -> list[Turn]:
        """The turns since the latest question that opened a topic, that one included."""
        openings = [
            index
            for index, turn in enumerate(self.turns)
            if turn.line.move not in ("probe", "repeat", "nudge")
        ]
        return self.turns[max(openings, default=0) :]


def is_about(line: Line, topic: Topic) -> bool:
    """Another interviewer's lines have no topic, so those are known by their words."""
    if line.topic in (topic.key, topic.key + IN_WRAP_UP) or line.moment in topic.moments:
        return True
    if line.topic is not None:
        return False
    if topic.move == "goal" and topic.required and topic.goal and line.goal == topic.goal:
        return True
    if topic.move == "planned":
        return padded(topic.wordings[0]) in padded(line.text)
    wanted = gist(topic.setting or topic.wordings[0])
    shared = wanted & gist(line.text)
    return len(shared) >= 2 and 2 * len(shared) > len(wanted)


def _subject(briefing: Briefing) -> frozenset[str]:
    segment = briefing.segment
    texts = [segment.title, segment.instruction, *segment.talk.questions]
    texts += [goal.description for goal in briefing.goals]
    for note in briefing.observations:
        texts += [note.task, *note.path, *(moment.quote for moment in note.moments)]
    return gist(" ".join(filter(None, texts)))
