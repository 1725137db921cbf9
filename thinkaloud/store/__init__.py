"""Where everything is kept: a database, and a folder of media and reports."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, Engine

from thinkaloud.errors import Failure
from thinkaloud.store.database import open_database
from thinkaloud.store.evidence import EvidenceStore
from thinkaloud.store.files import FileStore
from thinkaloud.store.findings import FindingStore
from thinkaloud.store.groupings import GroupingStore
from thinkaloud.store.interviews import InterviewStore
from thinkaloud.store.studies import StudyStore


@dataclass(frozen=True)
class Store:
    """Every method blocks. From the event loop, call them in a thread."""

    folder: Path
    engine: Engine
    studies: StudyStore
    interviews: InterviewStore
    evidence: EvidenceStore
    findings: FindingStore
    groupings: GroupingStore
    files: FileStore

    @classmethod
    def open(cls, folder: Path) -> "Store":
        _create_private_folder(folder)
        url = URL.create("sqlite", database=str(folder / "thinkaloud.db"))
        engine = open_database(url, lock=folder / "migrate.lock")
        stores = StudyStore(engine), InterviewStore(engine), EvidenceStore(engine)
        grouped = FindingStore(engine), GroupingStore(engine)
        return cls(folder, engine, *stores, *grouped, FileStore(folder))

    def close(self) -> None:
        self.engine.dispose()


def _create_private_folder(folder: Path) -> None:
    if folder.is_dir():
        return
    try:
        folder.mkdir(mode=0o700, parents=True)
        # It holds people's voices, and often sits inside a repository.
        (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise Failure(
            f"The data folder {folder} cannot be made: {error.strerror}. Name another with --data."
        ) from None
