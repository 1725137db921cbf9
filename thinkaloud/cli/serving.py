"""The commands that start a server."""

from typing import Annotated

import typer

from thinkaloud.cli.options import Data, Host, Models, Port, PublicUrl, ScriptPath
from thinkaloud.cli.scripts import load_or_exit, starting_at


def demo(
    control: Annotated[bool, typer.Option(help="Use the shop without its faults.")] = False,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the shop, and later the report.")
    ] = True,
    port: Port = None,
    data: Data = None,
    models: Models = None,
) -> None:
    """Take part in a checkout study on a small shop."""
    from studies import library
    from thinkaloud.cli.session import run_demo
    from thinkaloud.settings import settings_from

    settings = settings_from(port=port, data=data, models=models)
    script = load_or_exit(library.path_of("checkout"))
    run_demo(settings, script, faults=not control, open_browser=open_browser)


def run(
    path: ScriptPath,
    url: Annotated[
        str | None, typer.Option(help="The page on which participants start their task.")
    ] = None,
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    data: Data = None,
    models: Models = None,
) -> None:
    """Run a study: print the participants' link, and a report after each interview."""
    from thinkaloud.settings import settings_from

    settings = settings_from(host=host, port=port, public_url=public_url, data=data, models=models)
    script = load_or_exit(path)
    if url is not None:
        script = starting_at(script, url)

    from thinkaloud.cli.session import run_studies

    run_studies(settings, script)


def serve(
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    data: Data = None,
    models: Models = None,
) -> None:
    """Serve every study that has been run before."""
    from thinkaloud.cli.session import run_studies
    from thinkaloud.settings import settings_from

    settings = settings_from(host=host, port=port, public_url=public_url, data=data, models=models)
    run_studies(settings, None)
