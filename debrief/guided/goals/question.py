"""A question made from a researcher's words, and the setting that shapes its wording."""

from dataclasses import dataclass

from debrief.guided.topic import Angle
from studies.script import ResearchMode


@dataclass(frozen=True)
class Context:
    mode: ResearchMode
    after_task: bool
    after_moments: bool = False
    """The task's main struggles will have been discussed by then."""

    @property
    def past(self) -> bool:
        """Whether the talk is about one occasion, rather than about how things are."""
        return self.mode in ("usability_debrief", "jtbd_switch")


@dataclass(frozen=True)
class Question:
    wordings: tuple[str, ...]
    dependent: bool = False
    """It makes sense only once the question before it has been answered."""
    asks_for: Angle | None = None
