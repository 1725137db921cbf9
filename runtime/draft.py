"""A line that may still be being worded."""

import asyncio
from collections.abc import Callable, Sequence

from debrief.interviewer import Briefing, DraftingInterviewer, Exchange, Interviewer, Line


class Draft:
    def __init__(
        self,
        interviewer: Interviewer,
        briefing: Briefing,
        conversation: Sequence[Exchange],
        on_words: Callable[[str], None],
    ) -> None:
        """`on_words` gets each part of the line as soon as it is settled."""
        self.lead_in = ""
        self._on_words = on_words
        self._begun: asyncio.Future[Line] = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._compose(interviewer, briefing, conversation))

    @property
    def line(self) -> Line:
        """Until it is finished, what would be said if no more came."""
        return (self._task if self.finished else self._begun).result()

    @property
    def finished(self) -> bool:
        return self._task.done() and not self._task.cancelled()

    async def begun(self) -> None:
        """Returns once there is something to say."""
        await asyncio.wait((self._begun, self._task), return_when=asyncio.FIRST_COMPLETED)

    async def whole(self) -> Line:
        return await asyncio.shield(self._task)

    def cancel(self) -> None:
        self._task.cancel()

    async def _compose(
        self, interviewer: Interviewer, briefing: Briefing, conversation: Sequence[Exchange]
    ) -> Line:
        if isinstance(interviewer, DraftingInterviewer):
            line = await interviewer.draft(briefing, conversation, self._begin)
        else:
            line = await interviewer.next_line(briefing, conversation)
        self._on_words(line.text.removeprefix(self.lead_in))
        return line

    def _begin(self, lead_in: str, line: Line) -> None:
        self.lead_in = lead_in
        self._begun.set_result(line)
        self._on_words(lead_in)
