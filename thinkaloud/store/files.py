"""Audio, screen video and reports. A file is whole or absent, never half written."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from capture.audio import Chunk

SCRATCH = "scratch"


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put_audio(self, interview_id: str, chunk: Chunk) -> None:
        name = f"{chunk.number:06}-{chunk.t_ms:09}.pcm"
        with replacing(self._audio_folder(interview_id) / name) as file:
            file.write(chunk.pcm)

    def audio(self, interview_id: str) -> Iterator[Chunk]:
        return map(_read_chunk, self._audio_paths(interview_id))

    def has_audio(self, interview_id: str) -> bool:
        return any(self._audio_folder(interview_id).glob("[0-9]*.pcm"))

    def last_audio(self, interview_id: str) -> Chunk | None:
        paths = self._audio_paths(interview_id)
        return _read_chunk(paths[-1]) if paths else None

    def put_screen(self, interview_id: str, start_ms: int, number: int, chunk: bytes) -> None:
        path = self._screen_folder(interview_id) / f"{start_ms:09}" / f"{number:06}.chunk"
        if not path.exists():
            with replacing(path) as file:
                file.write(chunk)

    def screen_bytes(self, interview_id: str) -> int:
        chunks = self._screen_folder(interview_id).glob("*/*.chunk")
        return sum(chunk.stat().st_size for chunk in chunks)

    def screen(self, interview_id: str) -> Iterator[tuple[int, Iterator[bytes]]]:
        """Each take's start and chunks. Nothing after a missing chunk can be played."""
        for take in sorted(self._screen_folder(interview_id).glob("[0-9]*")):
            paths = (take / f"{number:06}.chunk" for number in itertools.count())
            yield int(take.name), map(Path.read_bytes, itertools.takewhile(Path.exists, paths))

    def erase(self, interview_id: str) -> None:
        for folder in (self._folder / "media" / interview_id, self.report_folder(interview_id)):
            shutil.rmtree(folder, ignore_errors=True)  # A late writer may be adding to it.
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for an upload or a snapshot. It is here, not in /tmp, for what it may hold."""
        folder = Path(tempfile.mkdtemp(dir=self._folder, prefix=f"{SCRATCH}-"))
        try:
            with FileLock(folder / "in-use.lock"):
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def remove_abandoned_scratch(self) -> None:
        for lock in self._folder.glob(f"{SCRATCH}-*/in-use.lock"):
            with suppress(Timeout, FileNotFoundError), FileLock(lock).acquire(blocking=False):
                shutil.rmtree(lock.parent, ignore_errors=True)

    def study_report(self, handle: str | None) -> Path:
        return self._folder / "reports" / f"{handle or 'no_study'}.html"

    def study_report_lock(self, handle: str | None) -> FileLock:
        """Held from reading to writing, so that a report that is out of date is never the last."""
        path = self.study_report(handle)
        return FileLock(path.with_name(f".{path.stem}.lock"))

    def erase_study_report(self, handle: str | None) -> None:
        """In every format, and any draft that a crash left."""
        path = self.study_report(handle)
        with self.study_report_lock(handle):
            for pattern in (f"{path.stem}.*", f".{path.stem}.*.part"):
                for report in path.parent.glob(pattern):
                    report.unlink(missing_ok=True)

    def report_folder(self, interview_id: str) -> Path:
        return self._folder / "reports" / interview_id

    def _audio_folder(self, interview_id: str) -> Path:
        return self._folder / "media" / interview_id / "audio"

    def _screen_folder(self, interview_id: str) -> Path:
        return self._folder / "media" / interview_id / "screen"

    def _audio_paths(self, interview_id: str) -> list[Path]:
        return sorted(self._audio_folder(interview_id).glob("[0-9]*.pcm"))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(
        dir=path.parent, prefix=f".{path.stem[:100]}.", suffix=".part"
    )
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _read_chunk(path: Path) -> Chunk:
    number, t_ms = map(int, path.stem.split("-"))
    return Chunk(number, t_ms, path.read_bytes())
