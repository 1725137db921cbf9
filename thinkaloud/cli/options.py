"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

if TYPE_CHECKING:
    from thinkaloud.settings import Settings

ScriptPath = Annotated[Path, Argument(metavar="SCRIPT", help="The study's JSON file.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value.")]
Data = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where interviews are kept.", show_default="thinkaloud-data"),
]
UnusedData = Annotated[Path | None, Option("--data", hidden=True)]
"""Accepted by commands that store nothing, so that a script can pass it to every command."""
Models = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where models are kept.", show_default="your cache folder"),
]
Host = Annotated[str | None, Option(help="The address to listen on.", show_default="127.0.0.1")]
Port = Annotated[int | None, Option(help="0 picks a free one.", show_default="8765")]
PublicUrl = Annotated[
    str | None,
    Option(metavar="URL", help="The HTTPS address at which participants reach this server."),
]
LogFormat = Annotated[
    Literal["text", "json"] | None,
    Option(help="json prints only JSON Lines, with no participant content.", show_default="text"),
]

_ENGINES = "Models and services"
Local = Annotated[
    bool,
    Option("--local", help="Use only the keyless parts.", rich_help_panel=_ENGINES),
]
Interviewer = Annotated[
    Literal["guided", "chat", "realtime"] | None,
    Option(
        help="Who asks the questions.",
        show_default="chat with --chat-url, realtime with OPENAI_API_KEY, else guided",
        rich_help_panel=_ENGINES,
    ),
]
ChatUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="An OpenAI-compatible server, such as http://localhost:11434/v1.",
        rich_help_panel=_ENGINES,
    ),
]
ChatModel = Annotated[
    str | None, Option(metavar="NAME", help="The chat model.", rich_help_panel=_ENGINES)
]


def bare_app() -> Typer:
    return Typer(
        help="Run think-aloud interview studies by voice, and turn them into evidence.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def settings_of(context: Context) -> "Settings":
    """A flag that shares its name with a setting sets it. One left out leaves it as it is."""
    from thinkaloud.settings import Settings, settings_from

    flags = {name: context.params.get(name) for name in Settings.model_fields}
    return settings_from(**{name: flag for name, flag in flags.items() if flag is not False})
