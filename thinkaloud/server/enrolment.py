"""From invitation to interview. These routes are public, and answer other origins."""

import asyncio
import json
from collections.abc import Callable

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from capture.wire import Enrolment, Invitation, encode
from thinkaloud.invitation import invitation_to
from thinkaloud.live import LiveInterviews
from thinkaloud.store.studies import Study

FindStudy = Callable[[str], Study | None]

_ENROLMENT = TypeAdapter(Enrolment)
_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}


class EnrolmentRoutes:
    def __init__(self, live: LiveInterviews, find_study: FindStudy, own_origin: str | None) -> None:
        self._live = live
        self._find_study = find_study
        self._own_origin = own_origin

    async def invite(self, request: web.Request) -> web.Response:
        _, invitation = await self._study_for(request)
        return web.json_response(text=encode(invitation), headers=_ANY_ORIGIN)

    async def enrol(self, request: web.Request) -> web.Response:
        study, invitation = await self._study_for(request)
        try:
            enrolment = _ENROLMENT.validate_json(await request.read())
        except ValidationError as error:
            first = error.errors()[0]
            message = f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}."
            raise _refusal(web.HTTPBadRequest, "bad_request", message) from None
        if enrolment.consent != invitation.consent:
            message = "The consent text has changed. Reload the page to read the current one."
            raise _refusal(web.HTTPConflict, "consent_changed", message)
        participant = "".join(filter(str.isprintable, enrolment.participant or "")).strip()
        token = await self._live.begin(study, "\n\n".join(invitation.consent), participant or None)
        return web.json_response({"token": token}, status=201, headers=_ANY_ORIGIN)

    async def _study_for(self, request: web.Request) -> tuple[Study, Invitation]:
        study = await asyncio.to_thread(self._find_study, request.match_info["handle"])
        if study is None:
            raise _refusal(web.HTTPNotFound, "unknown_study", "There is no study at this link.")
        if not self._is_allowed(request, study):
            message = "This site is not among the study's origins."
            raise _refusal(web.HTTPForbidden, "origin_not_allowed", message)
        lineup = await self._live.lineup_for(study)
        return study, invitation_to(study, lineup.audio_goes)

    def _is_allowed(self, request: web.Request, study: Study) -> bool:
        """Keeps other sites from embedding a study. The hosted page is open to all."""
        origin, allowed = request.headers.get("Origin"), study.script.study.origins
        own = (None, self._own_origin, f"{request.scheme}://{request.host}")
        return not allowed or origin in own or origin in allowed


def _refusal(status: type[web.HTTPError], code: str, message: str) -> web.HTTPError:
    body = json.dumps({"code": code, "message": message})
    return status(text=body, content_type="application/json", headers=_ANY_ORIGIN)
