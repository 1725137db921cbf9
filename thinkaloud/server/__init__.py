"""The HTTP server."""

from aiohttp import web

from capture.wire import MAX_MESSAGE_BYTES
from thinkaloud.live import LiveInterviews
from thinkaloud.server import assets
from thinkaloud.server.enrolment import EnrolmentRoutes, FindStudy
from thinkaloud.server.sockets import InterviewSockets


def create_app(
    live: LiveInterviews, find_study: FindStudy, public_url: str | None
) -> web.Application:
    app = web.Application(client_max_size=MAX_MESSAGE_BYTES)
    enrolment, sockets = EnrolmentRoutes(live, find_study, public_url), InterviewSockets(live)
    app.add_routes(
        [
            web.get("/healthz", _healthz),
            web.get("/s/{handle}", assets.hosted_page),
            web.get("/v1/widget.js", assets.loader),
            web.get("/v1/widget/{name}", assets.widget_file),
            web.get("/v1/studies/{handle}", enrolment.invite),
            web.post("/v1/studies/{handle}/interviews", enrolment.enrol),
            web.get("/v1/interview", sockets.serve),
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
