"""The commands that start a server."""

from typing import Annotated

import typer

from thinkaloud.cli.options import (
    ChatModel,
    ChatUrl,
    Data,
    Host,
    Interviewer,
    Local,
    Models,
    Port,
    PublicUrl,
    ScriptPath,
    settings_of,
)
from thinkaloud.cli.scripts import load_or_exit, starting_at


def demo(
    context: typer.Context,
    control: Annotated[bool, typer.Option(help="Use the shop without its faults.")] = False,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the shop, and later the report.")
    ] = True,
    port: Port = None,
    data: Data = None,
    models: Models = None,
    local: Local = False,
    interviewer: Interviewer = None,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
) -> None:
    """Take part in a checkout study on a small shop."""
    from studies import library
    from thinkaloud.cli.session import run_demo

    settings = settings_of(context)
    script = load_or_exit(library.path_of("checkout"))
    run_demo(settings, script, faults=not control, open_browser=open_browser)


def run(
    context: typer.Context,
    path: ScriptPath,
    url: Annotated[
        str | None, typer.Option(help="The page on which participants start their task.")
    ] = None,
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    data: Data = None,
    models: Models = None,
    local: Local = False,
    interviewer: Interviewer = None,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
) -> None:
    """Run a study: print the participants' link, and a report after each interview."""

    settings = settings_of(context)
    script = load_or_exit(path)
    if url is not None:
        script = starting_at(script, url)

    from thinkaloud.cli.session import run_studies

    run_studies(settings, script)


def serve(
    context: typer.Context,
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    data: Data = None,
    models: Models = None,
    local: Local = False,
    interviewer: Interviewer = None,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
) -> None:
    """Serve every study that has been run before."""
    from thinkaloud.cli.session import run_studies

    settings = settings_of(context)
    run_studies(settings, None)
