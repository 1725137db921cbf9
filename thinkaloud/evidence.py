"""The steps of extraction. Each can be repeated, and then changes nothing."""

from pathlib import Path

from capture.audio import write_wav
from capture.record import Record
from extraction.evidence import extract_evidence
from extraction.report import render_reports
from thinkaloud.errors import BadInput
from thinkaloud.store import Store
from thinkaloud.store.files import replacing

AUDIO_NAME = "audio.wav"


def record_of(store: Store, interview_id: str) -> Record:
    stored = store.interviews.get(interview_id)
    if stored is None:
        raise BadInput(f"There is no interview {interview_id!r} in {store.folder}.")
    return stored.record


def find_evidence(store: Store, interview_id: str) -> int:
    """Returns the id of the last entry that it read."""
    record = record_of(store, interview_id)
    store.evidence.replace(interview_id, extract_evidence(record))
    return record.entries[-1].id


def write_report(store: Store, interview_id: str) -> None:
    folder = store.files.report_folder(interview_id)
    audio = AUDIO_NAME if store.files.last_audio(interview_id) else None
    if audio:
        with replacing(folder / audio) as file:
            write_wav(store.files.audio(interview_id), file)
    record, cards = record_of(store, interview_id), store.evidence.of(interview_id)
    for name, text in render_reports(record, cards, audio=audio).items():
        with replacing(folder / name) as file:
            file.write(text.encode())


def report_path(store: Store, interview_id: str) -> Path:
    return store.files.report_folder(interview_id) / "report.html"
