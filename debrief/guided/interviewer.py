"""Chooses the next line."""

from collections.abc import Iterator, Sequence

from debrief.interviewer import Briefing, Exchange, Line
from studies.script import Script


class GuidedInterviewer:
    engine = "guided"

    async def next_line(self, briefing: Briefing, conversation: Sequence[Exchange]) -> Line:
        asked = {exchange.line.topic for exchange in conversation}
        unasked = (line for line in _questions(briefing) if line.topic not in asked)
        closing = Line("Thank you for talking me through that.", "closing")
        return closing if briefing.wrap_up else next(unasked, closing)


def preview(script: Script) -> dict[str, list[str]]:
    return {
        segment.id: [line.text for line in _questions(Briefing(segment, script.goals_of(segment)))]
        for segment in script.segments
        if segment.mode == "talk"
    }


def _questions(briefing: Briefing) -> Iterator[Line]:
    moments = [moment for note in briefing.observations for moment in note.moments]
    for moment in sorted(moments, key=lambda moment: -moment.weight)[:2]:
        where = f"On the {moment.page} page" if moment.page else "At one point"
        what = f"you said “{moment.quote}”" if moment.quote else "you stopped for a moment"
        text = f"{where} {what}. What was happening there?"
        yield Line(text, "moment", f"moment:{moment.id}", moment=moment.id)
    for number, question in enumerate(briefing.segment.talk.questions):
        yield Line(question, "planned", f"planned:{number}")
    yield Line("What stood out to you most?", "goal", "overall")
