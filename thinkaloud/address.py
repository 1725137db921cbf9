"""Where people reach the server."""

import html
from dataclasses import dataclass

from thinkaloud.settings import Settings
from thinkaloud.store import Store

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

    def leave_in(self, store: Store) -> None:
        """For commands, whose links must lead to this server."""
        store.blobs.put(ADDRESS_NAME, self.url.encode())


def last_address(store: Store, settings: Settings) -> Address:
    if settings.public_url:
        return Address(settings.public_url)
    try:
        last = store.blobs.get(ADDRESS_NAME).decode()
    except FileNotFoundError:
        last = ""
    return Address(last or f"http://127.0.0.1:{settings.port}")


def link_to_report(store: Store, key: str, page: str) -> str:
    """The file itself. A copy out of a bucket would escape erasure, so then it is its page."""
    if store.in_bucket:
        return last_address(store, Settings()).url + page
    return (store.folder / key).as_uri()
