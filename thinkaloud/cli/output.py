"""Printing. Text from scripts and participants is never read as markup or as terminal codes."""

import json
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Styled = str | tuple[str, str]

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@cache
def _console(stderr: bool) -> "Console":
    from rich.console import Console

    # Soft wrapping leaves links and snippets whole, to be clicked or copied.
    return Console(stderr=stderr, soft_wrap=True, highlight=False)


def say(*parts: Styled, stderr: bool = False) -> None:
    """Each part is text, or text and its style."""
    from rich.text import Text

    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(_CONTROL_CODES.sub("\ufffd", text), style)
    _console(stderr).print(line)


def say_error(message: str, *, stderr: bool = True) -> None:
    say(("error: ", "bold red"), message, stderr=stderr)


def say_warning(message: str, *, stderr: bool = True) -> None:
    say(("warning: ", "bold yellow"), message, stderr=stderr)


def print_json(value: object) -> None:
    json.dump(value, sys.stdout, indent=2)
    print()


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
