"""Where people reach the server."""

import html
from dataclasses import dataclass
from pathlib import Path

from thinkaloud.settings import Settings

ADDRESS_NAME = "server.url"


@dataclass(frozen=True)
class Address:
    url: str

    def link(self, handle: str) -> str:
        return f"{self.url}/s/{handle}"

    def snippet(self, handle: str) -> str:
        source = html.escape(f"{self.url}/v1/widget.js")
        settings = f'data-study="{html.escape(handle)}" referrerpolicy="strict-origin"'
        return f'<script async src="{source}" {settings}></script>'

    def leave_in(self, folder: Path) -> None:
        """For commands, whose links must lead to this server."""
        (folder / ADDRESS_NAME).write_text(self.url, "utf-8")


def last_address(settings: Settings) -> Address:
    try:
        last = (settings.data / ADDRESS_NAME).read_text("utf-8")
    except FileNotFoundError:
        last = ""
    return Address(settings.public_url or last or f"http://127.0.0.1:{settings.port}")
