"""Recordings and clips."""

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
from thinkaloud.store.files import report_key
from thinkaloud.workspace.errors import NotFound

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
