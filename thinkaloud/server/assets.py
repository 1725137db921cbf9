"""The widget's files and the hosted page."""

import hashlib
from functools import cache
from importlib.resources import files

import rjsmin
from aiohttp import web

_FOLDER = files("capture") / "widget"
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_HOSTED_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


async def loader(request: web.Request) -> web.Response:
    return _public(request, "loader.js")


async def widget_file(request: web.Request) -> web.Response:
    return _public(request, request.match_info["name"])


async def hosted_page(request: web.Request) -> web.Response:
    return web.Response(
        text=(_FOLDER / "hosted.html").read_text("utf-8"),
        content_type="text/html",
        headers={"Content-Security-Policy": _HOSTED_POLICY, "Referrer-Policy": "no-referrer"},
    )


def _public(request: web.Request, name: str) -> web.Response:
    if name not in _served():
        raise web.HTTPNotFound
    text, content_type, etag = _served()[name]
    headers = {
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
        # Revalidated each time, so that an upgrade never mixes old modules with new.
        "Cache-Control": "no-cache",
        "ETag": f'W/"{etag}"',
    }
    if any(known.value == etag for known in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    response = web.Response(text=text, content_type=content_type, headers=headers)
    response.enable_compression()
    return response


@cache
def _served() -> dict[str, tuple[str, str, str]]:
    served = {}
    for file in _FOLDER.iterdir():
        extension = file.name.rpartition(".")[2]
        if extension in _TYPES:
            text = file.read_text("utf-8")
            text = rjsmin.jsmin(text) if extension == "js" else text
            etag = hashlib.sha256(text.encode()).hexdigest()[:16]
            served[file.name] = text, _TYPES[extension], etag
    return served
