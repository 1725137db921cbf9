"""What simulated participants saw. It lies with the media, so erasure and backups cover it."""

import re
from functools import partial

from thinkaloud.store.blobs import Blobs

_FRAME = re.compile(r".*/([0-9]+)\.png")


class FrameStore:
    """An `owner` is an interview, or a session of the decide-only API."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def put(self, owner: str, number: int, png: bytes) -> None:
        self._blobs.put(_key(owner, number), png)

    def get(self, owner: str, number: int) -> bytes | None:
        try:
            return self._blobs.get(_key(owner, number))
        except FileNotFoundError:
            return None

    def numbers(self, owner: str) -> set[int]:
        names = map(_FRAME.fullmatch, self._blobs.sizes(f"media/{owner}/frames"))
        return {int(name[1]) for name in names if name}

    def erase(self, owner: str) -> tuple[int, int]:
        """How many went, and how many could not be deleted."""
        went = list(self._blobs.map(partial(self._erase, owner), self.numbers(owner)))
        return went.count(True), went.count(False)

    def _erase(self, owner: str, number: int) -> bool:
        try:
            self._blobs.erase(_key(owner, number))
        except OSError:
            return False
        return True


def _key(owner: str, number: int) -> str:
    return f"media/{owner}/frames/{number:04}.png"
