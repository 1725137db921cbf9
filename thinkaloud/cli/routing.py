"""Sending findings, and `thinkaloud recurrence`."""

import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thinkaloud.cli.finding import Id, commands
from thinkaloud.cli.options import Data, Json
from thinkaloud.cli.output import say, say_warning
from thinkaloud.cli.workspace import (
    Limit,
    Offset,
    Yes,
    confirm,
    group,
    opened,
    say_if_more,
    show,
    table,
)
from thinkaloud.errors import BadInput, Failure

if TYPE_CHECKING:
    from thinkaloud.store.paging import Page
    from thinkaloud.workspace import Workspace
    from thinkaloud.workspace.recurrence import Candidate
    from thinkaloud.workspace.routing import Delivery, IssuePreview

recurrences = group("Confirm or dismiss signs that a fixed problem is back.")

To = Annotated[
    Literal["linear", "github"] | None, typer.Option(help="Needed only if both are connected.")
]
RecurrenceId = Annotated[str, typer.Argument(metavar="RECURRENCE")]

_LEFT_WAITING = "`thinkaloud sync` or a running server will carry on."


@commands.command()
def preview(finding: Id, to: To = None, data: Data = None, as_json: Json = False) -> None:
    """Show the issue that `send` would create."""
    with opened(data) as workspace:
        shown = workspace.routing.preview(finding, to)
    show(shown, as_json, _describe_preview)
    if shown.blocked and not as_json:
        say_warning(shown.blocked)


@commands.command()
def send(
    finding: Id,
    to: To = None,
    yes: Yes = False,
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a busy tracker.")
    ] = 120,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Create a reviewed finding's issue in Linear or GitHub. It is never created twice."""
    with opened(data) as workspace:
        before, preview_id = workspace.routing.delivery(finding), ""
        if not (before.issue or before.next_try_at):
            shown = workspace.routing.preview(finding, to)
            if shown.blocked:
                raise BadInput(shown.blocked)
            _describe_preview(shown, stderr=True)
            confirm(f"Create this issue in {shown.destination}?", yes)
            preview_id = shown.id
        sent = workspace.routing.send(finding, preview_id, to)
        sent = replace(sent, **vars(_see_through(workspace, sent, wait)))
    show(sent, as_json, _describe_delivery)
    if sent.issue is None:
        raise Failure(f"No issue yet. {_LEFT_WAITING}" if sent.next_try_at else "It was not sent.")


@commands.command()
def status(finding: Id, data: Data = None, as_json: Json = False) -> None:
    """Show what has become of a finding: its issue, its history, and who has met it since."""
    with opened(data) as workspace:
        delivery, watch = workspace.routing.delivery(finding), workspace.recurrence.watch(finding)

    def describe(_: object) -> None:
        _describe_delivery(delivery)
        for change in delivery.history:
            say((f"  {change.at.astimezone():%Y-%m-%d %H:%M}  ", "dim"), change.reason)
        if watch.summary:
            say("\n", watch.summary)
        for candidate in watch.candidates.items:
            _describe_candidate(candidate)

    show({"delivery": delivery, "recurrence": watch}, as_json, describe)


@commands.command()
def markdown(finding: Id, data: Data = None, as_json: Json = False) -> None:
    """Print a finding as Markdown, for any other tracker."""
    with opened(data) as workspace:
        show(workspace.routing.markdown(finding), as_json, lambda each: say(each.markdown.strip()))


@commands.command()
def fixed(
    finding: Id,
    undo: Annotated[bool, typer.Option("--undo", help="Take the mark back.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Mark a finding fixed as of now, and watch later interviews for it."""
    with opened(data) as workspace:
        show(workspace.routing.mark_fixed(finding, not undo), as_json, _describe_delivery)


def sync(data: Data = None, as_json: Json = False) -> None:
    """Send what is waiting, and ask the trackers about every issue. A server does this itself."""

    def describe(every: "list[Delivery]") -> None:
        rows = (
            (d.finding_id, d.issue.key if d.issue else "", _state(d), d.problem or "")
            for d in every
        )
        table(("Finding", "Issue", "State", ""), rows, "No finding has been sent yet.")

    with opened(data) as workspace:
        deliveries = workspace.routing.sync()
        connected = {tracker.name for tracker in workspace.routing.trackers()}
    show(deliveries, as_json, describe)
    if missing := {each.tracker for each in deliveries if each.tracker} - connected:
        raise Failure(f"Not connected, and so not asked: {', '.join(sorted(missing))}.")
    if any(each.problem for each in deliveries):
        raise Failure("Not everything could be sent or checked.")


@recurrences.command("list")
def list_recurrences(
    finding: str | None = None,
    status: Literal["candidate", "confirmed", "dismissed"] | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List evidence from after a fix that looks like what was fixed."""

    def describe(page: "Page[Candidate]") -> None:
        for candidate in page.items:
            _describe_candidate(candidate)
        if not page.total:
            say("No fixed problem has been seen again.")
        say_if_more(page, offset)

    with opened(data) as workspace:
        show(workspace.recurrence.list(finding, status, limit, offset), as_json, describe)


@recurrences.command("confirm")
def confirm_recurrence(
    recurrence: RecurrenceId, yes: Yes = False, data: Data = None, as_json: Json = False
) -> None:
    """Confirm that the problem is back. Its issue gets one comment."""
    with opened(data) as workspace:
        shown = workspace.recurrence.preview(recurrence)
        if shown.body and workspace.recurrence.get(recurrence).comment in (None, "failed"):
            _say_text(shown.body, shown.warnings, stderr=True)
            confirm(f"Leave this comment on {shown.issue_url}?", yes)
        confirmed = workspace.recurrence.confirm(recurrence)
    show(confirmed, as_json, _describe_candidate)
    if confirmed.comment == "sending":
        say_warning(f"The comment is waiting. {_LEFT_WAITING}")
    elif confirmed.comment == "failed":
        raise Failure("The comment was not sent. Confirm again to retry.")


@recurrences.command()
def dismiss(recurrence: RecurrenceId, data: Data = None, as_json: Json = False) -> None:
    """Say that it is another problem."""
    with opened(data) as workspace:
        show(workspace.recurrence.dismiss(recurrence), as_json, _describe_candidate)


def _see_through(workspace: "Workspace", delivery: "Delivery", patience_s: float) -> "Delivery":
    deadline_s = time.monotonic() + patience_s
    while delivery.next_try_at and delivery.tracker in workspace.routing.settings.connected:
        wait_s = max((delivery.next_try_at - datetime.now(UTC)).total_seconds(), 0)
        if time.monotonic() + wait_s > deadline_s:
            break
        if delivery.problem:
            say_warning(f"{delivery.problem} Trying again in {wait_s:.0f} s.")
        time.sleep(wait_s)
        workspace.routing.courier.send_due()
        delivery = workspace.routing.delivery(delivery.finding_id)
    return delivery


def _describe_preview(shown: "IssuePreview", *, stderr: bool = False) -> None:
    say((f"To {shown.destination}\n", "dim"), (f"{shown.title}\n", "bold"), stderr=stderr)
    _say_text(shown.body, shown.warnings, stderr=stderr)


def _say_text(body: str, warnings: Iterable[str], *, stderr: bool) -> None:
    say(body, "\n", stderr=stderr)
    for warning in warnings:
        say_warning(warning)


def _describe_delivery(delivery: "Delivery") -> None:
    say((_state(delivery).capitalize(), "bold"), (f"  {delivery.finding_id}", "dim"))
    for issue in filter(None, (delivery.issue, *delivery.other_issues)):
        say(f"  {issue.key}  ", (issue.url, "cyan"))
    if delivery.problem:
        say((f"  {delivery.problem}", "yellow"))


def _describe_candidate(candidate: "Candidate") -> None:
    card, comment = candidate.evidence, candidate.comment and f" · comment {candidate.comment}"
    say("\n", (candidate.finding_title, "bold"))
    say(f"  “{card.quote}”" if card.quote else f"  {card.headline}")
    say(f"  {candidate.reason}")
    say((f"  {candidate.id} · {candidate.status}{comment or ''}", "dim"))
    if candidate.comment_problem:
        say((f"  {candidate.comment_problem}", "yellow"))


def _state(delivery: "Delivery") -> str:
    return "marked fixed" if delivery.fixed_by_hand else delivery.state.replace("_", " ")
