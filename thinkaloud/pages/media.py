"""Recordings, clips, exports and the study report."""

from collections.abc import Iterable

from aiohttp import web

from extraction.cards import Card
from extraction.report.summary import summarise
from extraction.report.view import View
from thinkaloud import clips, reports
from thinkaloud.evidence import AUDIO_NAME, write_report
from thinkaloud.pages.relay import RelayedBlob
from thinkaloud.pages.visits import Routes, Visit, found
from thinkaloud.screen import takes_of
from thinkaloud.store.files import report_key, study_report_key
from thinkaloud.workspace.errors import NotFound

REPORT_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'none'"
"""The report is one file with a policy of its own. The sandbox keeps it from the session."""

routes = Routes()


def view_of(visit: Visit, interview_id: str) -> View:
    """While an interview runs, its recording is not yet one file."""
    store, record = visit.workspace.store, visit.workspace.interviews.record(interview_id)
    screen = takes_of(store, record.id) if record.status else []
    heard = record.status and (screen or store.files.has_audio(record.id))
    interview = summarise(record, [], store.evidence.run_of(record.id))
    return View(record, interview, AUDIO_NAME if heard else None, screen)


def recorded(visit: Visit, cards: Iterable[Card]) -> set[str]:
    """Those of the cards' interviews that have sound."""
    return visit.workspace.store.files.with_audio(card.interview_id for card in cards)


@routes.get("/interviews/{id}/media/{name}")
def recording(visit: Visit) -> web.StreamResponse:
    store, name = visit.workspace.store, visit.named["name"]
    interview_id = visit.workspace.interviews.summary(visit.named["id"]).id
    if name != AUDIO_NAME and all(name != take.name for take in takes_of(store, interview_id)):
        raise NotFound("recording", name)
    key = report_key(interview_id, name)
    size = store.blobs.size(key)
    if size is None and name == AUDIO_NAME:  # Extraction, which writes it, failed or waits.
        write_report(store, visit.workspace.interviews.ended(interview_id).id)
        size = store.blobs.size(key)
    if size is None:
        raise NotFound("recording", name)
    if store.in_bucket:
        return RelayedBlob(store.blobs, key, size)
    return web.FileResponse(store.folder / key)


@routes.get("/evidence/{id}/clips/{number:[0-9]{1,4}}.mp3")
def clip(visit: Visit) -> web.Response:
    card, number = visit.workspace.evidence.get(visit.named["id"]), visit.named["number"]
    excerpt = found(card.excerpts[int(number) :], "quote", number)
    clip_ms = view_of(visit, card.interview_id).quote(excerpt).clip_ms
    store = visit.workspace.store
    if (sound := reports.sound_of(store, card.interview_id, *clip_ms) if clip_ms else None) is None:
        raise NotFound("recording", number, "This quote has no recording. It may have been typed.")
    return web.Response(body=clips.mp3(sound, clips.SLIDE_BIT_RATE), content_type="audio/mpeg")


@routes.get("/interviews/{id}/export.{format:md|json|vtt|jsonl}")
def export_interview(visit: Visit) -> web.Response:
    record, extension = visit.workspace.interviews.record(visit.named["id"]), visit.named["format"]
    text = reports.export_interview(visit.workspace.store, record, extension)
    return download(f"{record.id}.{extension}", text)


@routes.get("/studies/{handle}/report")
def study_report(visit: Visit) -> web.StreamResponse:
    """As last written. Every change to the study's evidence writes it again."""
    store = visit.workspace.store
    handle = visit.workspace.studies.stored(visit.named["handle"]).handle
    key, policy = study_report_key(handle), {"Content-Security-Policy": REPORT_POLICY}
    if store.blobs.size(key) is None:
        reports.write_study_report(store, handle)
    if store.in_bucket:  # In one piece, since it may be written again at any moment.
        return web.Response(body=store.blobs.get(key), content_type="text/html", headers=policy)
    return web.FileResponse(store.folder / key, headers=policy)


@routes.get("/studies/{handle}/report.{format:html|md|csv|json}")
def export_study(visit: Visit) -> web.Response:
    store, extension = visit.workspace.store, visit.named["format"]
    handle = visit.workspace.studies.stored(visit.named["handle"]).handle
    text = reports.export_study(store, reports.study_report(store, handle), extension)
    return download(f"{handle}.{extension}", text)


def download(name: str, text: str) -> web.Response:
    """`name` is made of ids and handles, which need no escaping."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=text.encode(), headers=headers)
