"""Who is invited, and who qualifies: the launcher and the screener."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from studies.extras import Name
from studies.fields import Part, choice, number

MAX_ANSWER_CHARS = 2000
RATING_SCALE = (1, 5)

QuestionType = Literal["single_choice", "multiple_choice", "text", "textarea", "number", "rating"]
Answer = str | float | tuple[str, ...]

_Option = Annotated[str, Field(min_length=1, max_length=300)]
_Number = Annotated[float, BeforeValidator(number)]
_PagePattern = Annotated[str, Field(max_length=300, pattern="^/")]


class Launcher(Part):
    label: str | None = Field(None, max_length=80, description="The words on the button.")
    include: tuple[_PagePattern, ...] = Field(
        (),
        max_length=100,
        description="Paths on which it shows, with * as wildcard. By default, every page.",
    )
    exclude: tuple[_PagePattern, ...] = Field(
        (), max_length=100, description="Paths on which it never shows."
    )


class Qualification(Part):
    any_of: tuple[_Option, ...] = Field((), description="They must pick one of these.")
    none_of: tuple[_Option, ...] = Field((), description="They must pick none of these.")
    min: _Number | None = Field(None, description="The lowest number or rating that qualifies.")
    max: _Number | None = Field(None, description="The highest number or rating that qualifies.")

    def admits(self, answer: Answer | None) -> bool:
        picked = set(answer) if isinstance(answer, tuple) else {answer}
        if (self.any_of and not picked & set(self.any_of)) or picked & set(self.none_of):
            return False
        if self.min is None and self.max is None:
            return True
        lowest = -math.inf if self.min is None else self.min
        highest = math.inf if self.max is None else self.max
        return isinstance(answer, int | float) and lowest <= answer <= highest


class ScreenerQuestion(Part):
    id: Name = Field(description="A short name, unique in the screener.")
    question: str = Field(min_length=1, max_length=2000, description="What is asked.")
    type: Annotated[QuestionType, BeforeValidator(choice)] = Field(
        "single_choice", description="How it is answered. A rating runs from 1 to 5."
    )
    options: tuple[_Option, ...] = Field((), max_length=50, description="The choices on offer.")
    required: bool = Field(True, description="Whether it must be answered.")
    qualify: Qualification = Field(
        Qualification(), description="Which answers qualify. Participants never see it."
    )

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        rule, is_choice = self.qualify, self.type.endswith("choice")
        if is_choice and len(set(self.options)) < 2:
            raise _fault('A choice needs two or more "options"')
        if self.options and not is_choice:
            raise _fault(f'A {self.type} question has no "options"')
        if not {*rule.any_of, *rule.none_of} <= set(self.options):
            raise _fault('"qualify" names an answer that is not among the "options"')
        if (rule.min, rule.max) != (None, None) and self.type not in ("number", "rating"):
            raise _fault('"min" and "max" are for a number or a rating')
        return self

    def accepts(self, answer: Answer) -> bool:
        match self.type:
            case "single_choice":
                return answer in self.options
            case "multiple_choice":
                return isinstance(answer, tuple) and set(answer) <= set(self.options)
            case "number":
                return isinstance(answer, int | float) and math.isfinite(answer)
            case "rating":
                return answer in range(RATING_SCALE[0], RATING_SCALE[1] + 1)
            case _:
                return isinstance(answer, str) and len(answer) <= MAX_ANSWER_CHARS


def qualifies(screener: Sequence[ScreenerQuestion], answers: Mapping[str, Answer]) -> bool:
    """Raises ValueError, naming the question, if an answer is missing or is not on offer."""
    given = {key: answer for key, answer in answers.items() if answer not in ("", ())}
    for question in screener:
        if question.id not in given and question.required:
            raise ValueError(f"The question {question.id!r} needs an answer.")
        if question.id in given and not question.accepts(given[question.id]):
            raise ValueError(f"That is not an answer to the question {question.id!r}.")
    return all(question.qualify.admits(given.get(question.id)) for question in screener)


def _fault(message: str) -> PydanticCustomError:
    return PydanticCustomError("screener", message)
