"""One interview's report, as HTML, Markdown and JSON."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from capture.record import Record
from extraction.cards import Card
from extraction.formats import clock, duration
from extraction.report import view
from extraction.report.summary import summarise


class _Verbatim(str):
    """One line of an indented code block, where Markdown reads nothing as markup."""


def interview_json(record: Record, cards: list[Card]) -> dict[str, Any]:
    return summarise(record, cards).as_json()


def render_reports(record: Record, cards: list[Card], *, audio: str | None) -> dict[str, str]:
    """The text of each file, by name. `audio` names a WAV beside them, on interview time."""
    interview = summarise(record, cards)
    shown = view.View(record, interview, audio)
    values = {"view": shown, "interview": interview, "audio_url": quote(audio or "")}
    data = interview.as_json() | {"audio": audio}
    return {
        "report.html": _html().get_template("report.html").render(values),
        "report.md": _markdown().get_template("report.md").render(values),
        "report.json": json.dumps(data, ensure_ascii=False, indent=2) + "\n",
    }


def as_markdown_text(value: object) -> str:
    """On one line, with whatever could start markup or a link escaped."""
    text = " ".join(str(value).split())
    text = re.sub(r"[\\`*_\[\]<>|~&#$]|:(?=//)|(?<=www)\.|^[-+=]", r"\\\g<0>", text, flags=re.I)
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)
    # GitHub links addresses and mentions even when escaped; a word joiner stops it, unseen.
    return text.replace("@", "@\u2060")


@cache
def _html() -> Environment:
    environment = _environment(autoescape=True)
    folder = files("extraction.report") / "templates"
    style, script = ((folder / name).read_text("utf-8") for name in ("report.css", "player.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(style=style, script=script, script_digest=digest)
    return environment


@cache
def _markdown() -> Environment:
    """Escapes every value that a template prints, as autoescaping does for HTML."""
    environment = _environment(
        finalize=lambda value: value if isinstance(value, _Verbatim) else as_markdown_text(value)
    )
    environment.filters["verbatim"] = _Verbatim
    return environment


def _environment(**options: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("extraction.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters.update(clock=clock, duration=duration)
    environment.globals.update(
        signal_names=view.SIGNAL_NAMES,
        grade_names=view.GRADE_NAMES,
        end_reasons=view.END_REASONS,
        outcomes=view.OUTCOMES,
    )
    return environment
