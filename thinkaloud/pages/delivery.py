"""Sending a finding, marking it fixed, and judging what looks like its return."""

from functools import partial
from typing import get_args

from aiohttp import web

from thinkaloud.errors import Failure
from thinkaloud.pages.media import download, recorded
from thinkaloud.pages.visits import Routes, Visit, see
from thinkaloud.store.recurrences import RecurrenceStatus
from thinkaloud.workspace.routing import ConnectedTracker

CANDIDATES_SHOWN = 20

routes = Routes()


def connected_trackers(visit: Visit) -> tuple[tuple[ConnectedTracker, ...], Failure | None]:
    """A mistake in a tracker's settings is shown, and keeps no one from reading a finding."""
    try:
        return visit.workspace.routing.trackers(), None
    except Failure as mistake:
        return (), mistake


@routes.get("/findings/{id}/send")
def send_sheet(visit: Visit) -> web.Response:
    routing = visit.workspace.routing
    tracker = visit.choice("tracker", (each.name for each in routing.trackers()))
    return visit.page("sheets/send.html", issue=routing.preview(visit.named["id"], tracker))


@routes.post("/findings/{id}/send", again=send_sheet)
def send(visit: Visit) -> web.Response:
    routing = visit.workspace.routing
    tracker = visit.choice("tracker", (each.name for each in routing.trackers()))
    sent = routing.send(visit.named["id"], visit.given("preview"), tracker)
    return see(f"/findings/{sent.finding_id}", "sent" if sent.issue else "unsent")


@routes.post("/findings/{id}/refresh")
def refresh(visit: Visit) -> web.Response:
    delivery = visit.workspace.routing.refresh(visit.named["id"])
    return see(f"/findings/{delivery.finding_id}", None if delivery.problem else "checked")


@routes.get("/findings/{id}/export.md")
def export(visit: Visit) -> web.Response:
    written = visit.workspace.routing.markdown(visit.named["id"])
    return download(written.filename, written.markdown)


@routes.post("/findings/{id}/fixed")
def mark_fixed(visit: Visit) -> web.Response:
    fixed = bool(visit.given("fixed"))
    delivery = visit.workspace.routing.mark_fixed(visit.named["id"], fixed)
    return see(f"/findings/{delivery.finding_id}", "fixed" if fixed else "unfixed")


@routes.get("/recurrence")
def candidates(visit: Visit) -> web.Response:
    """Those still to judge come a finding at a time, under that finding's denominator."""
    recurrence = visit.workspace.recurrence
    status: RecurrenceStatus = visit.choice("status", get_args(RecurrenceStatus)) or "candidate"
    waiting = recurrence.waiting() if status == "candidate" else {}
    chosen = visit.optional("finding")
    if waiting and chosen not in waiting:
        chosen = next(iter(waiting))
    found = visit.listing(partial(recurrence.list, chosen, status), CANDIDATES_SHOWN)
    cards = [card for each in found.items for card in (each.evidence, each.resolved_evidence)]
    return visit.page(
        "recurrence.html",
        status=status,
        candidates=found,
        watch=recurrence.watch(chosen, limit=1) if chosen else None,
        others={
            visit.workspace.findings.heading(id): n for id, n in waiting.items() if id != chosen
        },
        recorded=recorded(visit, filter(None, cards)),
    )


@routes.get("/recurrence/{id}/confirm")
def confirmation_sheet(visit: Visit) -> web.Response:
    comment = visit.workspace.recurrence.preview(visit.named["id"])
    return visit.page("sheets/confirm.html", comment=comment)


@routes.post("/recurrence/{id}/confirm", again=confirmation_sheet)
def confirm(visit: Visit) -> web.Response:
    candidate = visit.workspace.recurrence.confirm(visit.named["id"])
    done = {None: "confirmed", "sent": "commented"}.get(candidate.comment, "uncommented")
    return see(visit.back("/recurrence"), done)


@routes.post("/recurrence/{id}/dismiss")
def dismiss(visit: Visit) -> web.Response:
    visit.workspace.recurrence.dismiss(visit.named["id"])
    return see(visit.back("/recurrence"), "dismissed")
