"""Turns the arguments of `extract` into interviews, saying what it makes of each."""

from pathlib import Path

from capture.importing.lines import Unreadable
from capture.record import Record
from thinkaloud.cli.output import say, say_error
from thinkaloud.importing import Choices, Imported, files_in, import_file
from thinkaloud.settings import Settings
from thinkaloud.store import Store


class Intake:
    def __init__(self, store: Store, settings: Settings, choices: Choices) -> None:
        self.records: dict[str, Record] = {}
        self.failures: list[dict[str, str]] = []
        self._store = store
        self._choices = choices

    def take(self, source: str) -> None:
        try:
            if Path(source).is_dir():
                for path in files_in(Path(source), self._store):
                    self.take(str(path))
            elif Path(source).exists():
                self._add(source, import_file(self._store, Path(source), self._choices))
            elif stored := self._store.interviews.get(source):
                self.records[source] = stored.record
            else:
                raise Unreadable("There is no such file or interview.")
        except Unreadable as error:
            self.failures.append({"source": source, "error": str(error)})
            say_error(f"{source}: {error}")

    def _add(self, source: str, imported: Imported) -> None:
        self.records[imported.record.id] = imported.record
        say(source, str(imported.casting), stderr=True)
