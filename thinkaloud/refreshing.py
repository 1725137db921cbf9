"""Brings findings and reports up to date with what was decided.

A server runs this module as a process of its own. A large study takes many seconds of Python,
which in a thread would hold up every page and every running interview.
"""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from thinkaloud.evidence import JobModels, write_report
from thinkaloud.findings import regroup
from thinkaloud.reports import write_study_report
from thinkaloud.settings import Settings
from thinkaloud.store import Store

log = logging.getLogger(__name__)


def refresh(store: Store, models: JobModels) -> None:
    """Does each such chore once, however often it was asked for. A crash leaves it to be done."""
    due = [chore for chore in store.chores.due() if chore.kind != "extract"]
    studies = {chore.subject for chore in due if chore.kind == "regroup"}
    for study in studies:
        _attempt(f"The findings of {study}", partial(regroup, store, study, models.embedder))
    for id in {chore.subject for chore in due if chore.kind == "report" and chore.subject}:
        _attempt(f"The report of {id}", partial(write_report, store, id))
    for study in studies:
        _attempt(f"The report of {study}", partial(write_study_report, store, study))
    store.chores.done(due)


def _attempt(what: str, work: Callable[[], object]) -> None:
    """One failure holds up no other chore. The next change to the same thing tries again."""
    try:
        work()
    except Exception as error:
        log.error("%s could not be refreshed: %s", what, error)


def _main(data: str, models: str) -> None:
    if sys.platform != "win32":
        os.nice(10)
    settings = Settings(data=Path(data), models=Path(models) if models else None)
    with closing(Store.of(settings)) as store:
        refresh(store, JobModels(settings))


if __name__ == "__main__":
    _main(*sys.argv[1:])
