"""The `extract` command, and how an interview's result is printed."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from thinkaloud.cli.options import Data, Json, Local, Models
from thinkaloud.cli.output import count, print_json, say, say_error
from thinkaloud.errors import BadInput, Failure

if TYPE_CHECKING:
    from capture.record import Record
    from thinkaloud.store import Store

CARDS_PRINTED = 6


def extract(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE_OR_INTERVIEW]...",
            help="Transcripts, recordings, folders or ids. By default, whatever is pending.",
        ),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(metavar="HANDLE", help="The study that files join.", show_default="imported"),
    ] = None,
    participant: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Who took part.", show_default="the speaker's name"),
    ] = None,
    interviewer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Who interviewed, or none. Repeat it for several."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language spoken.", show_default="the study's"),
    ] = None,
    local: Local = False,
    models: Models = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Turn transcripts, recordings and finished interviews into evidence and reports."""
    from thinkaloud.cli.intake import Intake
    from thinkaloud.importing import Choices
    from thinkaloud.settings import settings_from
    from thinkaloud.store import Store

    settings = settings_from(data=data, models=models, local=local or None)
    choices = Choices(study, participant, language, tuple(interviewer or ()))
    if not sources and choices != Choices():
        raise BadInput("Name the files or imported interviews that those options are for.")
    with closing(Store.open(settings.data)) as store:
        intake = Intake(store, settings, choices)
        for source in sources or store.interviews.awaiting_extraction():
            intake.take(source)
        records = list(intake.records.values())
        if records:
            _run_jobs(store, records, stderr=as_json)
        elif not sources:
            say(f"No interview in {store.folder} is waiting for extraction.", stderr=as_json)
        if as_json:
            print_json(_result_json(store, records, intake.failures))
    if intake.failures:
        if records:  # The errors have scrolled away by now.
            say_error(f"Left out: {', '.join(failure['source'] for failure in intake.failures)}.")
        raise typer.Exit(BadInput.exit_status)


def _result_json(
    store: "Store", records: "list[Record]", failures: list[dict[str, str]]
) -> dict[str, object]:
    from extraction.report import interview_json

    found = [interview_json(record, store.evidence.of(record.id)) for record in records]
    return {"interviews": found, "findings": []} | ({"failures": failures} if failures else {})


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
    source = f" from {record.source}" if record.source else ""
    say("\nInterview ", (record.id, "bold"), source, summary, stderr=stderr)
    for card in cards[:CARDS_PRINTED]:
        say(f"  · {card.headline}", stderr=stderr)
        if card.quote and card.quote not in card.headline:
            say((f"    “{card.quote}”", "italic dim"), stderr=stderr)
    say("  Report: ", (report_path(store, record.id).as_uri(), "cyan"), stderr=stderr)
