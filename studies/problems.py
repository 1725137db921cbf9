"""What is wrong with a script, or could be better: where it is, and what to do about it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

Steps = tuple[str | int, ...]

_QUOTED_LENGTH = 60


@dataclass(frozen=True, kw_only=True)
class Problem:
    file: str = ""
    place: str = ""  # such as segments[1].advance_when; empty for the file as a whole
    line: int | None = None
    message: str
    fix: str

    def __str__(self) -> str:
        source = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, [source, self.place, f"{self.message} {self.fix}"]))


class ScriptError(ValueError):
    def __init__(self, problems: Iterable[Problem], warnings: Iterable[Problem] = ()) -> None:
        self.problems = tuple(problems)
        self.warnings = tuple(warnings)
        super().__init__("\n".join(map(str, self.problems)))


def problem_at(steps: Steps, message: str, fix: str) -> Problem:
    return Problem(place=place_of(steps), message=message, fix=fix)


def place_of(steps: Steps) -> str:
    def written(step: str | int) -> str:
        is_word = isinstance(step, str) and step.isidentifier() and len(step) <= _QUOTED_LENGTH
        return f".{step}" if is_word else f"[{quoted(step)}]"

    return "".join(map(written, steps)).removeprefix(".")


def quoted(value: object) -> str:
    """A value from the script as JSON, short, on one line and safe to print on a terminal."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) > _QUOTED_LENGTH:
        text = f"{text[: _QUOTED_LENGTH - 2]}…{text[-1]}"
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
