"""Brings transcripts and recordings into the store, as interviews that await extraction."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from capture.importing import records
from capture.importing.lines import Unreadable
from capture.importing.reading import read_transcript
from capture.importing.roles import NOBODY, Casting, guess_roles, named_roles, participant_label
from capture.record import Record
from studies.fields import kebab
from studies.script import MAX_HANDLE_LENGTH, Script, Segment
from studies.script import Study as StudyDetails
from thinkaloud.errors import BadInput
from thinkaloud.store import Store
from thinkaloud.store.studies import Study

DEFAULT_STUDY = "imported"


@dataclass(frozen=True)
class Choices:
    """What the researcher says of a file. For one imported before, whatever is left out stays."""

    study: str | None = None
    participant: str | None = None
    language: str | None = None
    interviewers: tuple[str, ...] = ()
    """Speakers' names, or `none` alone."""

    def __post_init__(self) -> None:
        if self.study is not None and not self.study == kebab(self.study)[:MAX_HANDLE_LENGTH] != "":
            raise BadInput(
                f"The study cannot be called {self.study!r}. A handle has lower-case letters, "
                f"digits and hyphens, such as {kebab(self.study)[:40].strip('-') or 'checkout'}."
            )
        if self.language is not None and not _LANGUAGE_TAG.fullmatch(self.language):
            raise BadInput(
                f"The language cannot be {self.language!r}. Give its code, such as it or pt-BR."
            )
        if len(self.interviewers) > 1 and NOBODY in map(str.casefold, self.interviewers):
            raise BadInput(f"Give either the interviewers' names or {NOBODY}, not both.")


_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")


@dataclass(frozen=True)
class Imported:
    record: Record
    casting: Casting
    is_new: bool


def import_file(store: Store, path: Path, choices: Choices, *, name: str | None = None) -> Imported:
    """Blocks. `name` stands for an upload's temporary path. Raises `Unreadable`."""
    try:
        lines = read_transcript(path.read_bytes())
    except OSError as error:
        raise Unreadable(f"It cannot be opened: {error.strerror}.") from None
    interview_id = records.transcript_id(lines)
    with FileLock(store.folder / "import.lock"):
        if stored := store.interviews.get(interview_id):
            return correct(store, stored.record, choices)
        given = choices.interviewers
        casting = named_roles(lines, given) if given else guess_roles(lines)
        study = _study(store, choices.study or DEFAULT_STUDY)
        language = choices.language or study.script.defaults.language
        record = Record(
            interview_id,
            records.script_for(study.script, language, interviewed=bool(casting.interviewers)),
            datetime.now(UTC),
            records.with_interviewers(records.entries_of(lines, {}), casting.interviewers),
            choices.participant or participant_label(lines, casting.interviewers),
            study.handle,
            "imported",
            _printable(name or path.name),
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
    if participant == participant_label(lines, before):  # so it was never given
        participant = participant_label(lines, casting.interviewers)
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
    return Imported(corrected, casting, is_new=False)


def _study(store: Store, handle: str) -> Study:
    details = StudyDetails(handle=handle, title=handle.replace("-", " ").capitalize())
    blank = Script(study=details, segments=(Segment(id=records.SEGMENT, mode="talk"),))
    return store.studies.get(handle) or store.studies.save(blank)


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode."""
    return os.fsencode(name).decode(errors="replace")


def files_in(folder: Path, store: Store) -> Iterator[Path]:
    """With p2 before p10. A hidden folder is given whole, and the data folder not at all."""
    for path in sorted(folder.iterdir(), key=_natural_order):
        if not path.is_dir() or path.is_symlink() or path.name.startswith("."):
            yield path
        elif not path.samefile(store.folder):
            yield from files_in(path, store)


def _natural_order(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), path.name.casefold())
