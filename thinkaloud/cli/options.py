"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
