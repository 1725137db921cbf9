"""Audio chunks and reports. A file is whole or absent, never half written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from capture.audio import Chunk


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put_audio(self, interview_id: str, chunk: Chunk) -> None:
        name = f"{chunk.number:06}-{chunk.t_ms:09}.pcm"
        with replacing(self._audio_folder(interview_id) / name) as file:
            file.write(chunk.pcm)

    def audio(self, interview_id: str) -> Iterator[Chunk]:
        return map(_read_chunk, self._audio_paths(interview_id))

    def last_audio(self, interview_id: str) -> Chunk | None:
        paths = self._audio_paths(interview_id)
        return _read_chunk(paths[-1]) if paths else None

    def report_folder(self, interview_id: str) -> Path:
        return self._folder / "reports" / interview_id

    def _audio_folder(self, interview_id: str) -> Path:
        return self._folder / "media" / interview_id / "audio"

    def _audio_paths(self, interview_id: str) -> list[Path]:
        return sorted(self._audio_folder(interview_id).glob("[0-9]*.pcm"))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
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
