import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inference.files import ModelFiles
from inference.interfaces import ModelUnavailable

WEIGHTS = b"weights" * 10_000
# The hub's client reads its address when imported, so each download has a process of its own.
FETCH = """
import sys
from pathlib import Path
from inference.files import ModelFiles
from inference.interfaces import ModelUnavailable
try:
    ModelFiles(Path(sys.argv[1])).fetch("maker/model", "weights.bin")
except ModelUnavailable as error:
    sys.exit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(WEIGHTS).hexdigest())
        short = self.command == "GET" and self.server.body != WEIGHTS
        self.send_header("Content-Length", str(len(self.server.body if short else WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads += self.path.endswith("weights.bin")
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.body, server.downloads = 200, WEIGHTS, 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def start_fetch(folder, port):
    settings = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(folder / "hub-home")}
    return subprocess.Popen(
        [sys.executable, "-c", FETCH, folder],
        env=os.environ | settings | {"no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "0"},
        stderr=subprocess.PIPE,
        text=True,
    )


def fetch(folder, port):
    process = start_fetch(folder, port)
    return process.communicate()[1], process.returncode


def test_two_processes_share_one_download_and_a_later_start_needs_no_network(hub, tmp_path):
    for process in [start_fetch(tmp_path, hub.server_port) for _ in range(2)]:
        process.communicate()
        assert process.returncode == 0
    hub.status = 500
    assert fetch(tmp_path, hub.server_port) == ("", 0)
    assert hub.downloads == 1
    assert (tmp_path / "maker/model/weights.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("status", [404, 503])
def test_a_refused_download_gives_one_line_with_the_cause_and_a_way_forward(hub, tmp_path, status):
    hub.status = status
    (message,) = fetch(tmp_path, hub.server_port)[0].splitlines()
    assert str(status) in message
    assert "--models DIR" in message


def test_an_unreachable_hub_is_reported_without_retries(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        (message,) = fetch(tmp_path, deaf.getsockname()[1])[0].splitlines()
    assert "refused" in message
    assert str(tmp_path / "maker/model/weights.bin") in message


def test_a_download_cut_short_leaves_no_model_and_the_next_try_succeeds(hub, tmp_path):
    hub.body = WEIGHTS[:1000]
    assert "Could not download" in fetch(tmp_path, hub.server_port)[0]
    assert not (tmp_path / "maker/model/weights.bin").exists()
    hub.body = WEIGHTS
    assert fetch(tmp_path, hub.server_port)[1] == 0
    assert (tmp_path / "maker/model/weights.bin").read_bytes() == WEIGHTS


def test_an_interrupted_conversion_leaves_nothing_and_a_finished_one_is_not_repeated(tmp_path):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    files = ModelFiles(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        files.derive("model", interrupted)
    files.derive("model", lambda folder: (folder / "whole").touch())
    assert [path.name for path in files.derive("model", interrupted).iterdir()] == ["whole"]


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "a-file").touch()
    with pytest.raises(ModelUnavailable, match=r"a-file.*THINKALOUD_MODELS"):
        ModelFiles(tmp_path / "a-file").derive("model", print)
