"""The commands that run studies."""

from typing import Annotated, Any

import typer

from thinkaloud.cli.options import (
    ChatModel,
    ChatUrl,
    Data,
    Host,
    Interviewer,
    Local,
    LogFormat,
    Models,
    Port,
    PublicUrl,
    ScriptPath,
    settings_of,
)
from thinkaloud.cli.scripts import load_or_exit, starting_at
from thinkaloud.errors import BadInput

_TERMINAL = "At this machine"
_DEVICE_HELP = "Its number or part of its name, from `thinkaloud devices`."
_ONLY_AT_TERMINAL = ("participant", "input_device", "output_device", "full_duplex", "no_audio")
_ONLY_ON_THE_WEB = ("host", "port", "public_url")


def _at_terminal(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_TERMINAL, **details)


def _in_cluster(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Several machines", **details)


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
    terminal: Annotated[
        bool, _at_terminal("--terminal", help="Hold one interview here, with no browser.")
    ] = False,
    participant: Annotated[
        str | None, _at_terminal(metavar="LABEL", help="Who takes part.")
    ] = None,
    input_device: Annotated[str | None, _at_terminal(metavar="MIC", help=_DEVICE_HELP)] = None,
    output_device: Annotated[str | None, _at_terminal(metavar="SPEAKER", help=_DEVICE_HELP)] = None,
    full_duplex: Annotated[
        bool, _at_terminal("--full-duplex", help="Listen while speaking. For headsets.")
    ] = False,
    no_audio: Annotated[bool, _at_terminal("--no-audio", help="Read and type instead.")] = False,
) -> None:
    """Run a study: print the participants' link, and a report after each interview."""

    settings = settings_of(context)
    for name in _ONLY_ON_THE_WEB if terminal else _ONLY_AT_TERMINAL:
        if context.params[name] is not None and context.params[name] is not False:
            clash = (
                "has no use with --terminal, which opens no port"
                if terminal
                else "needs --terminal"
            )
            raise BadInput(f"--{name.replace('_', '-')} {clash}.")
    script = load_or_exit(path)
    if url is not None:
        script = starting_at(script, url)
    if terminal:
        from thinkaloud.cli.terminal import AudioWishes, run_in_terminal

        wishes = None if no_audio else AudioWishes(input_device, output_device, full_duplex)
        run_in_terminal(settings, script, participant, wishes)
    else:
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
    log_format: LogFormat = None,
    node_url: Annotated[
        str | None,
        _in_cluster(
            metavar="URL",
            help="Where the other nodes reach this one.",
            show_default="the address that it listens on",
        ),
    ] = None,
    no_jobs: Annotated[
        bool, _in_cluster("--no-jobs", help="Leave background work to `thinkaloud worker`.")
    ] = False,
) -> None:
    """Serve every stored study, the researcher's pages and the JSON API."""
    from thinkaloud.cli.session import run_studies

    settings = settings_of(context)
    run_studies(settings, None)


def worker(
    context: typer.Context,
    data: Data = None,
    models: Models = None,
    local: Local = False,
    chat_url: ChatUrl = None,
    chat_model: ChatModel = None,
    log_format: LogFormat = None,
) -> None:
    """Do the servers' background work: extraction, reports, trackers and retention."""
    from thinkaloud.cli.worker import run_worker

    run_worker(settings_of(context))
