"""The `extract` command, and how an interview's result is printed."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from thinkaloud.cli.options import Data, Json
from thinkaloud.cli.output import count, print_json, say
from thinkaloud.errors import BadInput, Failure

if TYPE_CHECKING:
    from capture.record import Record
    from thinkaloud.store import Store

CARDS_PRINTED = 6


def extract(
    interviews: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INTERVIEW]...", help="By default, every one that is pending."),
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Turn finished interviews into evidence and reports."""
    from extraction.report import interview_json
    from thinkaloud.evidence import record_of
    from thinkaloud.settings import settings_from
    from thinkaloud.store import Store

    with closing(Store.open(settings_from(data=data).data)) as store:
        wanted = interviews or store.interviews.awaiting_extraction()
        records = [record_of(store, interview_id) for interview_id in wanted]
        if running := [record.id for record in records if record.status is None]:
            raise BadInput(f"Interview {running[0]} is still running. Wait until it has ended.")
        if records:
            _run_jobs(store, records, stderr=as_json)
        else:
            say(f"No interview in {store.folder} is waiting for extraction.", stderr=as_json)
        if as_json:
            found = [interview_json(record, store.evidence.of(record.id)) for record in records]
            print_json({"interviews": found, "findings": []})


def _run_jobs(store: "Store", records: "list[Record]", *, stderr: bool) -> None:
    from thinkaloud import jobs

    with jobs.running_jobs(store, "command"):
        for record in records:
            try:
                jobs.extract(record.id)
            except Exception as error:
                raise Failure(f"Extraction of {record.id} failed: {error}") from None
            print_result(store, record, stderr=stderr)


def print_result(store: "Store", record: "Record", *, stderr: bool = False) -> None:
    from thinkaloud.evidence import report_path

    cards = store.evidence.of(record.id)
    summary = f" {record.status}, with {count(len(cards), 'evidence card')}."
    say("\nInterview ", (record.id, "bold"), summary, stderr=stderr)
    for card in cards[:CARDS_PRINTED]:
        say(f"  · {card.headline}", stderr=stderr)
        if card.quote and card.quote not in card.headline:
            say((f"    “{card.quote}”", "italic dim"), stderr=stderr)
    say("  Report: ", (report_path(store, record.id).as_uri(), "cyan"), stderr=stderr)
