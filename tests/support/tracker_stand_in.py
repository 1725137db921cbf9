"""What the Linear and GitHub stand-ins share: a server on loopback, and the ways it goes wrong."""

import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

WAIT_S = 120


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    json: object


@dataclass
class Reply:
    status: int
    json: object = None
    headers: dict = field(default_factory=dict)


def stamp(time=None):
    return (time or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class TrackerStandIn:
    """`mishaps` befall the next creations, of issues or comments, one each:

    - `lost`: the connection breaks, and nothing is made.
    - `unanswered`: it is made, and the connection breaks.
    - `bad_gateway`: it is made, and a proxy answers 502.
    - `stalled`: it is made, and no answer comes until `release` is set.
    - `late`: nothing is made, and no answer comes, until `release` is set.
    - a `Reply`: that is the answer, and nothing is made.
    """

    def __init__(self):
        self.url = None
        self.requests, self.issues, self.comments = [], [], []
        self.mishaps = deque()
        self.refusal = None
        """A `Reply` to give to everything."""
        self.held, self.release = threading.Event(), threading.Event()
        self.changed = threading.Condition()

    def wait_until(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, WAIT_S)

    def receive(self, request):
        self.requests.append(request)
        mishap = self.mishaps.popleft() if self.mishaps and self.creates(request) else self.refusal
        if isinstance(mishap, Reply):
            return mishap
        if mishap == "lost":
            return None
        if mishap == "late":
            self._hold()
        with self.changed:
            reply = self.answer(request)
            self.changed.notify_all()
        if mishap == "stalled":
            self._hold()
        return {"unanswered": None, "bad_gateway": Reply(502)}.get(mishap, reply)

    def _hold(self):
        self.held.set()
        self.release.wait(WAIT_S)


@contextmanager
def on_loopback(stand_in):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts, body = (
                urlsplit(self.path),
                self.rfile.read(int(self.headers["Content-Length"] or 0)),
            )
            query, value = dict(parse_qsl(parts.query)), json.loads(body or "null")
            reply = stand_in.receive(Request(self.command, parts.path, query, self.headers, value))
            if reply is None:
                return
            content = b"" if reply.json is None else json.dumps(reply.json).encode()
            with suppress(ConnectionError):  # The client may have given up, or been killed.
                self.send_response(reply.status)
                for name, each in {**reply.headers, "Content-Length": len(content)}.items():
                    self.send_header(name, str(each))
                self.end_headers()
                self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield stand_in
        finally:
            stand_in.release.set()
            server.shutdown()
