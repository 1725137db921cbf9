"""An interview's screen video, as files beside its report."""

import json
import tempfile
from dataclasses import asdict

from capture.screen import Take, container_of, make_seekable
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
    takes = []
    for start_ms, chunks in store.files.screen(interview_id):
        first = next(chunks, b"")
        if container := container_of(first):
            path = listing.with_name(f"screen-{start_ms}.{container}")
            with tempfile.TemporaryFile(dir=store.folder) as recorded, replacing(path) as file:
                recorded.write(first)
                recorded.writelines(chunks)
                recorded.seek(0)
                length_ms = make_seekable(recorded, container, file)
            if length_ms:
                takes.append(Take(path.name, start_ms, start_ms + length_ms))
    with replacing(listing) as file:
        file.write(json.dumps({"bytes": recorded_bytes, "takes": [*map(asdict, takes)]}).encode())
    return takes
