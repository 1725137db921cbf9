"""What the decide-only API takes and returns. These follow ish's published contract."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from simulation.actions import MAX_GUIDANCE_CHARS, Actions
from simulation.turns import (
    DEFAULT_MAX_TURNS,
    MAX_BIO_CHARS,
    MAX_TASK_CHARS,
    MOST_TURNS,
    Decision,
    Mode,
    Persona,
)

MAX_BLOCKS = 10
MAX_ERROR_CHARS = 4000

Pacing = Literal["pause_on_decide", "frame_on_demand", "free_running"]
Retention = Literal["none", "30d", "90d", "indefinite"]
Effort = Literal["low", "medium", "high"]


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewPerson(BaseModel):
    """Any other field, such as a demographic or `interests`, is kept and told to the model."""

    model_config = ConfigDict(extra="allow")

    workspace_id: str
    name: Annotated[str, Field(min_length=1, max_length=200)]
    bio: Annotated[str, Field(max_length=MAX_BIO_CHARS)] | None = None

    def persona(self) -> Persona:
        facts = (
            f"{name.replace('_', ' ')}: {json.dumps(value, ensure_ascii=False)}"
            for name, value in (self.model_extra or {}).items()
            if value is not None and name != "id"
        )
        bio = "\n".join(filter(None, (self.bio, *facts)))
        return Persona(name=self.name, bio=bio[:MAX_BIO_CHARS])


class InlineTask(_Given):
    instructions: Annotated[str, Field(min_length=1, max_length=MAX_TASK_CHARS)] | None = None
    id: UUID | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.instructions is None) == (self.id is None):
            raise ValueError("give either instructions or an id")
        return self


class InlineEnvironment(_Given):
    name: Annotated[str, Field(min_length=1, max_length=120)]
    kind: Annotated[str, Field(min_length=1, max_length=40)]


class NewSession(_Given):
    workspace_id: str
    person_id: UUID
    task: InlineTask
    pacing: Pacing
    environment: InlineEnvironment | None = None
    environment_id: UUID | None = None
    environment_version: Annotated[str, Field(min_length=1, max_length=120)] | None = None
    decision_mode: Mode = "intent"
    max_turns: Annotated[int, Field(ge=1, le=MOST_TURNS)] = DEFAULT_MAX_TURNS
    reasoning_effort: Effort = "low"
    resolver_guidance: Annotated[str, Field(max_length=MAX_GUIDANCE_CHARS)] | None = None
    observation_retention: Retention | None = None

    @model_validator(mode="after")
    def _has_one_environment(self) -> Self:
        if (self.environment is None) == (self.environment_id is None):
            raise ValueError("give exactly one of environment and environment_id")
        if self.environment_version and not self.environment_id:
            raise ValueError("environment_version needs environment_id")
        return self


class Block(_Given):
    type: Literal["image", "error"]
    data: str

    @field_validator("type", mode="before")
    @classmethod
    def _is_perceptible(cls, kind: object) -> object:
        if kind == "state":
            raise ValueError("state is refused: a participant may know only what the frame shows")
        return kind

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if self.type == "error" and len(self.data) > MAX_ERROR_CHARS:
            raise ValueError(f"an error block has at most {MAX_ERROR_CHARS} characters")
        return self


class NewTurn(_Given):
    session_id: str
    turn_index: Annotated[int, Field(ge=0)]
    observation: Annotated[tuple[Block, ...], Field(min_length=1, max_length=MAX_BLOCKS)]
    valid_actions: Actions
    frame_age_ms: Annotated[int, Field(ge=0)] | None = None


@dataclass(frozen=True)
class SessionTask:
    instructions: str | None
    id: None = None
    name: None = None
    revision: None = None


@dataclass(frozen=True, kw_only=True)
class SessionSummary:
    id: str
    workspace_id: str
    person_id: UUID
    person_snapshot: dict[str, JsonValue]
    status: str
    task: SessionTask
    environment: InlineEnvironment | None
    decision_mode: Mode
    turn_count: int
    max_turns: int
    pacing: Pacing
    observation_retention: Retention
    reasoning_effort: Effort
    created_by_api_key_id: str | None
    ended_at: datetime | None
    created_at: datetime
    updated_at: datetime
    # The contract has these for registries and billing, and we have neither.
    environment_id: None = None
    environment_revision: None = None
    environment_version_id: None = None
    environment_version_label: None = None
    accrued_credits: int = 0
    ended_reason: None = None


@dataclass(frozen=True, kw_only=True)
class TraceRow:
    turn_index: int
    decision: Decision
    observation_kinds: list[str]
    observation_width: int
    observation_height: int
    observation_sha256: str
    observation_url: str | None
    engine: str
    latency_ms: int
    validation_retries: int
    input_tokens: int
    output_tokens: int | None
    frame_age_ms: int | None
    created_at: datetime


@dataclass(frozen=True, kw_only=True)
class SessionDetail(SessionSummary):
    turns: list[TraceRow]
    has_more: bool


@dataclass(frozen=True)
class SessionPage:
    items: list[SessionSummary]
    has_more: bool
    next_cursor: str | None


@dataclass(frozen=True)
class TurnReply:
    turn_id: str
    turn_index: int
    decision: Decision
    session_status: str
    usage: dict[str, Any]
    warnings: list[str]
    """About action labels that may leak hidden state, or a frame that could not be kept."""


@dataclass(frozen=True)
class FramesErased:
    session_id: str
    observations_deleted: int
    delete_failures: int
