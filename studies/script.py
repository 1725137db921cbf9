"""The study script: UserTold's version 2 format, plus `talk.questions` and `study`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from studies.rules import Rule, parse_rule

DEFAULT_LIMIT_S = 1800

Mode = Literal["speak", "observe", "talk"]
ResearchMode = Literal["discovery", "jtbd_switch", "usability_debrief", "concept_reaction"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Goal(Part):
    id: str
    description: str


class Defaults(Part):
    voice: str | None = None
    system_prompt: str | None = None
    language: str = "en"


class Talk(Part):
    research_mode: ResearchMode | None = None
    system_prompt: str | None = None
    goals: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()


class Segment(Part):
    id: str
    mode: Mode
    title: str | None = None
    instruction: str | None = None
    conductor_context: str | None = None
    speak_text: str | None = None
    speak_interruptible: bool = False
    talk: Talk = Talk()
    advance_when: str | None = None
    max_duration_s: float | None = None

    @property
    def limit_ms(self) -> int:
        return round((self.max_duration_s or DEFAULT_LIMIT_S) * 1000)

    @property
    def rule(self) -> Rule | None:
        """The rule that ends this segment. Only an observation has one."""
        if self.mode != "observe" or self.advance_when is None:
            return None
        return parse_rule(self.advance_when)


class Study(Part):
    handle: str | None = None
    title: str | None = None
    start_url: str | None = None
    consent_text: str | None = None
    origins: tuple[str, ...] = ()
    completion_redirect: str | None = None


class Script(Part):
    version: Literal[2] = 2
    study: Study = Study()
    goals: tuple[Goal, ...] = ()
    defaults: Defaults = Defaults()
    segments: tuple[Segment, ...]

    def segment(self, segment_id: str) -> Segment:
        return next(segment for segment in self.segments if segment.id == segment_id)

    def goals_of(self, segment: Segment) -> tuple[Goal, ...]:
        """The goals that a talk segment pursues."""
        return tuple(goal for goal in self.goals if goal.id in segment.talk.goals)

    def keeps_checkpoints(self, observation: Segment) -> bool:
        """Whether `realtime_analysis` is on for this observe segment."""
        return True
