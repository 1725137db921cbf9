"""What an environment says can be done in it right now."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictStr,
    TypeAdapter,
    model_serializer,
    model_validator,
)

NAME_PATTERN = r"^[a-z][a-z0-9_]{0,63}$"
MAX_ACTIONS = 300
MAX_DESCRIPTION_CHARS = 1000
MAX_HINT_CHARS = 1000
MAX_GUIDANCE_CHARS = 8000
MAX_PARAMETERS = 20
MAX_OPTIONS = 500

_Text = Annotated[StrictStr, Field(max_length=MAX_DESCRIPTION_CHARS)]


class _Declared(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Parameter(_Declared):
    """One of a list of options, or a free string."""

    enum: Annotated[tuple[_Text, ...], Field(min_length=1, max_length=MAX_OPTIONS)] | None = None
    type: Literal["string"] | None = None
    description: _Text | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.enum is None and self.type is None:
            raise ValueError('a parameter is either {"enum": [...]} or {"type": "string"}')
        return self

    @model_serializer
    def _as_declared(self) -> dict[str, Any]:
        options = self.enum and list(self.enum)
        schema = {"type": self.type, "enum": options, "description": self.description}
        return {keyword: value for keyword, value in schema.items() if value is not None}


class Parameters(_Declared):
    """The subset of JSON Schema that actions may use. Dumps as it was declared."""

    type: Literal["object"] | None = None
    properties: Annotated[dict[_Text, Parameter], Field(max_length=MAX_PARAMETERS)] = {}
    required: Annotated[tuple[_Text, ...], Field(max_length=MAX_PARAMETERS)] = ()

    @model_validator(mode="after")
    def _is_in_the_subset(self) -> Self:
        if self.type is None and self.model_fields_set:
            raise ValueError('parameters are either {} or have "type": "object"')
        if unknown := [name for name in self.required if name not in self.properties]:
            raise ValueError(f"{unknown[0]!r} is required but is not among the properties")
        return self

    @model_serializer
    def _as_declared(self) -> dict[str, Any]:
        if self.type is None:
            return {}
        properties = {name: each.model_dump() for name, each in self.properties.items()}
        return {"type": self.type, "properties": properties, "required": list(self.required)}


class Action(_Declared):
    name: Annotated[StrictStr, Field(pattern=NAME_PATTERN)]
    description: Annotated[_Text, Field(min_length=1)]
    parameters: Parameters = Parameters()
    resolver_hint: Annotated[StrictStr, Field(max_length=MAX_HINT_CHARS)] | None = None

    def fault_in(self, arguments: Mapping[str, object]) -> str | None:
        """Why the action cannot be run with these arguments, if it cannot."""
        for name in self.parameters.required:
            if name not in arguments:
                return f"{self.name} needs the argument {name!r}."
        for name, value in arguments.items():
            parameter = self.parameters.properties.get(name)
            if parameter is None:
                return f"{self.name} has no parameter {name!r}."
            if not isinstance(value, str):
                return f"The argument {name!r} of {self.name} must be a string."
            if parameter.enum and value not in parameter.enum:
                return f"{value!r} is not an option for {name!r} of {self.name}."
        return None


def _distinct(actions: tuple[Action, ...]) -> tuple[Action, ...]:
    for name, count in Counter(action.name for action in actions).items():
        if count > 1:
            raise ValueError(f"the name {name!r} is declared {count} times")
    return actions


Actions = Annotated[tuple[Action, ...], Field(max_length=MAX_ACTIONS), AfterValidator(_distinct)]
"""A turn's `valid_actions`. With none, every intent is a `no_match`."""

ACTIONS: TypeAdapter[tuple[Action, ...]] = TypeAdapter(Actions)
