"""What simulated participants saw. It lies with the media, so erasure and backups cover it."""

from pathlib import Path

from thinkaloud.store.files import replacing


class FrameStore:
    """An `owner` is an interview, or a session of the decide-only API."""

    def __init__(self, folder: Path) -> None:
        self._media = folder / "media"

    def put(self, owner: str, number: int, png: bytes) -> None:
        with replacing(self._path(owner, number)) as file:
            file.write(png)

    def get(self, owner: str, number: int) -> bytes | None:
        try:
            return self._path(owner, number).read_bytes()
        except FileNotFoundError:
            return None

    def numbers(self, owner: str) -> set[int]:
        return {int(path.stem) for path in self._path(owner, 0).parent.glob("[0-9]*.png")}

    def erase(self, owner: str) -> tuple[int, int]:
        """How many went, and how many could not be deleted."""
        numbers, failures = self.numbers(owner), 0
        for number in numbers:
            try:
                self._path(owner, number).unlink(missing_ok=True)
            except OSError:
                failures += 1
        return len(numbers) - failures, failures

    def _path(self, owner: str, number: int) -> Path:
        return self._media / owner / "frames" / f"{number:04}.png"
