"""Brings transcripts and recordings into the store, as interviews that await extraction."""

import asyncio
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from capture.importing import records
from capture.importing.lines import Line, Progress, Unreadable
from capture.importing.names import is_placeholder
from capture.importing.reading import is_document, read_transcript
from capture.importing.roles import NOBODY, Casting, guess_roles, named_roles, participant_label
from capture.importing.voices import told_apart
from capture.record import Record
from capture.wire import MAX_LABEL_CHARS
from inference.files import ModelFiles
from inference.interfaces import ModelUnavailable, Transcriber
from inference.whisper import WhisperTranscriber, default_model
from studies.fields import kebab
from studies.script import MAX_HANDLE_LENGTH, Defaults, Script, Segment
from studies.script import Study as StudyDetails
from thinkaloud.erasure import storing_recording
from thinkaloud.errors import BadInput
from thinkaloud.settings import Settings
from thinkaloud.store import Store
from thinkaloud.store.studies import Study

DEFAULT_STUDY = "imported"
"""As for a live interview. Labels are indexed, and PostgreSQL limits the size of a key."""

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")

Ears = Callable[[str], Transcriber]
"""Gives the transcriber for a language. It is asked only for a recording that is new."""


@dataclass(frozen=True)
class Choices:
    """What the researcher says of a file. For one imported before, whatever is left out stays."""

    study: str | None = None
    participant: str | None = None
    language: str | None = None
    interviewers: tuple[str, ...] = ()
    """Speakers' names, or `none` alone."""

    def __post_init__(self) -> None:
        handle = kebab(self.study or "")[:MAX_HANDLE_LENGTH].strip("-") or "checkout"
        if self.study not in (None, handle):
            raise BadInput(
                f"The study cannot be called {self.study!r}. A handle has lower-case letters, "
                f"digits and hyphens, such as {handle}."
            )
        if self.language is not None and not _LANGUAGE_TAG.fullmatch(self.language):
            raise BadInput(
                f"The language cannot be {self.language!r}. Give its code, such as it or pt-BR."
            )
        if len(self.participant or "") > MAX_LABEL_CHARS:
            raise BadInput(f"A participant's label can be at most {MAX_LABEL_CHARS} characters.")
        if len(self.interviewers) > 1 and NOBODY in map(str.casefold, self.interviewers):
            raise BadInput(f"Give either the interviewers' names or {NOBODY}, not both.")


@dataclass(frozen=True)
class Imported:
    record: Record
    casting: Casting
    is_new: bool


def import_file(
    store: Store,
    path: Path,
    choices: Choices,
    ears: Ears,
    *,
    name: str | None = None,
    progress: Progress = lambda done_ms, length_ms: None,
) -> Imported:
    """Blocks, and for a recording runs an event loop of its own. `name` stands in for an upload's
    temporary one. Raises `Unreadable`, and then has stored nothing."""
    name = os.fsencode(name or path.name).decode(errors="replace")
    try:
        is_recording = not is_document(path)
        lines = [] if is_recording else read_transcript(path, name)
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
    if is_recording:
        return _import_recording(store, path, name, choices, ears, progress)
    return _keep(store, records.transcript_id(lines), name, lines, choices, engines={})


def local_ears(settings: Settings) -> Ears:
    """Recordings stay on this machine whatever is configured, since nothing tells us where the
    people in them agreed that their voices could go."""
    load = cache(partial(WhisperTranscriber.load, ModelFiles(settings.models)))

    def ears(language: str) -> Transcriber:
        transcriber = load(settings.whisper_model or default_model(language))
        transcriber.check_language(language)
        return transcriber

    return ears


def _import_recording(
    store: Store, path: Path, name: str, choices: Choices, ears: Ears, progress: Progress
) -> Imported:
    from capture.importing.recordings import open_recording, transcribe

    recording = open_recording(path)
    # A recording knows nobody's name, so a name is meant for the other files of the command.
    meant = (n for n in choices.interviewers if is_placeholder(n) or n.casefold() == NOBODY)
    choices = replace(choices, interviewers=tuple(meant))
    study = store.studies.get(choices.study or DEFAULT_STUDY)
    language = choices.language or (study.script.defaults if study else Defaults()).language
    interview_id = records.imported_id(recording.digest)
    stored = store.interviews.get(interview_id)
    if stored and choices.language in (None, stored.record.script.defaults.language):
        return correct(store, stored.record, choices)
    try:
        transcriber = ears(language)
    except ModelUnavailable as error:
        raise Unreadable(str(error)) from None
    lines = asyncio.run(transcribe(recording, transcriber, language, progress))
    lines, method = told_apart(lines, recording.balance())
    engines = {"ears": transcriber.engine} | ({"speakers": method} if method else {})
    if stored:  # It was heard in the wrong language.
        entries = records.entries_of(lines, engines, recording.length_ms)
        entries = records.with_interviewers(entries, guess_roles(lines).interviewers)
        return correct(store, replace(stored.record, entries=entries), choices)
    with storing_recording(store, interview_id):
        for chunk in recording.chunks():
            store.files.put_audio(interview_id, chunk)
        return _keep(store, interview_id, name, lines, choices, engines, recording.length_ms)


def _keep(
    store: Store,
    interview_id: str,
    name: str,
    lines: Sequence[Line],
    choices: Choices,
    engines: dict[str, str],
    length_ms: int = 0,
) -> Imported:
    with store.lock("import"):
        if stored := store.interviews.get(interview_id):
            return correct(store, stored.record, choices)
        given = choices.interviewers
        casting = named_roles(lines, given) if given else guess_roles(lines)
        study = _study(store, choices.study or DEFAULT_STUDY)
        language = choices.language or study.script.defaults.language
        entries = records.entries_of(lines, engines, length_ms)
        record = Record(
            interview_id,
            records.script_for(study.script, language, interviewed=bool(casting.interviewers)),
            datetime.now(UTC),
            records.with_interviewers(entries, casting.interviewers),
            choices.participant or _label(lines, casting.interviewers),
            study.handle,
            kind="imported",
            source=name,
            timed=any(line.start_ms is not None for line in lines),
        )
        store.interviews.create(record, study.revision, token=None)
    return Imported(record, casting, is_new=True)


def correct(store: Store, record: Record, choices: Choices) -> Imported:
    """Applies choices to an imported interview, which then awaits extraction again."""
    lines, before = records.lines_of(record), records.interviewers_of(record)
    casting = named_roles(lines, choices.interviewers) if choices.interviewers else None
    casting = casting or Casting(before, "as before")
    participant = record.participant
    if participant == _label(lines, before):  # so it was never given
        participant = _label(lines, casting.interviewers)
    study = _study(store, choices.study or record.study or DEFAULT_STUDY)
    language = choices.language or record.script.defaults.language
    corrected = replace(
        record,
        script=records.script_for(study.script, language, interviewed=bool(casting.interviewers)),
        entries=records.with_interviewers(record.entries, casting.interviewers),
        participant=choices.participant or participant,
        study=study.handle,
    )
    if corrected != record:
        store.interviews.rewrite_import(corrected, study.revision)
    if corrected.study != record.study:
        store.chores.add(("regroup", record.study))
    return Imported(corrected, casting, is_new=False)


def _label(lines: Sequence[Line], interviewers: Sequence[str]) -> str | None:
    name = participant_label(lines, interviewers)
    return name and name[:MAX_LABEL_CHARS].rstrip()


def _study(store: Store, handle: str) -> Study:
    details = StudyDetails(handle=handle, title=handle.replace("-", " ").capitalize())
    blank = Script(study=details, segments=(Segment(id=records.SEGMENT, mode="talk"),))
    return store.studies.get(handle) or store.studies.save(blank, if_new="draft")
