"""An interview's screen video, as files beside its report."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict

from capture.screen import Take, container_of, make_seekable
from thinkaloud.erasure import unless_erased
from thinkaloud.store import Store
from thinkaloud.store.files import replacing


def takes_of(store: Store, interview_id: str) -> list[Take]:
    """Makes the files if chunks have arrived since they were last made."""
    recorded_bytes = store.files.screen_bytes(interview_id)
    if not recorded_bytes:
        return []
    listing = store.files.report_folder(interview_id) / "screen.json"
    if listing.exists() and (made := json.loads(listing.read_text()))["bytes"] == recorded_bytes:
        return [Take(**take) for take in made["takes"]]
    takes: list[Take] = []
    with unless_erased(store, interview_id):
        takes += _written_takes(store, interview_id)
        with replacing(listing) as file:
            made = {"bytes": recorded_bytes, "takes": [*map(asdict, takes)]}
            file.write(json.dumps(made).encode())
    return takes


def _written_takes(store: Store, interview_id: str) -> Iterator[Take]:
    for start_ms, chunks in store.files.screen(interview_id):
        first = next(chunks, b"")
        if container := container_of(first):
            path = store.files.report_folder(interview_id) / f"screen-{start_ms}.{container}"
            with tempfile.TemporaryFile(dir=store.folder) as recorded, replacing(path) as file:
                recorded.write(first)
                recorded.writelines(chunks)
                recorded.seek(0)
                length_ms = make_seekable(recorded, container, file)
            if length_ms:
                yield Take(path.name, start_ms, start_ms + length_ms)
