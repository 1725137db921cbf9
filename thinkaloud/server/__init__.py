"""The HTTP server."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from capture.wire import MAX_MESSAGE_BYTES
from thinkaloud.live import LiveInterviews
from thinkaloud.server import assets
from thinkaloud.server.enrolment import EnrolmentRoutes, FindStudy
from thinkaloud.server.participation import ParticipationRoutes
from thinkaloud.server.public import preflight
from thinkaloud.server.sockets import InterviewSockets
from thinkaloud.store import Store


def create_app(
    store: Store,
    live: LiveInterviews,
    find_study: FindStudy,
    withdraw: Callable[[str], Awaitable[None]],
    public_url: str | None,
) -> web.Application:
    app = web.Application(client_max_size=MAX_MESSAGE_BYTES)
    enrolment = EnrolmentRoutes(store, live, find_study, public_url)
    participation, sockets = ParticipationRoutes(store, withdraw), InterviewSockets(live)
    app.add_routes(
        [
            web.get("/healthz", _healthz),
            web.get("/s/{handle}", assets.hosted_page),
            web.get("/v1/widget.js", assets.loader),
            web.get("/v1/widget/{name:.+}", assets.widget_file),
            web.get("/v1/studies/{handle}", enrolment.invite),
            web.post("/v1/studies/{handle}/interviews", enrolment.enrol),
            web.post("/v1/studies/{handle}/screening", enrolment.screen),
            web.get("/v1/interview", sockets.serve),
            web.delete("/v1/interview", participation.withdraw),
            web.put(
                r"/v1/interview/screen/{start_ms:[0-9]{1,9}}/{n:[0-9]{1,6}}",
                participation.put_screen,
            ),
            web.post("/v1/interview/handover", participation.hand_over),
            web.post("/v1/handovers/{code}", participation.take_over),
            web.options("/v1/{path:.+}", preflight),
        ]
    )
    app.on_response_prepare.append(_harden)
    app.on_shutdown.append(sockets.close_all)
    return app


async def _healthz(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


async def _harden(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Server"] = "thinkaloud"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
