"""What the real programs that the tests start have in common."""

import os
import socket
import time
from contextlib import ExitStack

import pytest


def missing(reason):
    """CI must run every test. Elsewhere, a missing program is no fault of the code."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def wait_until_ready(process, log, attempt, errors, patience_s=90):
    deadline = time.monotonic() + patience_s
    while True:
        try:
            return attempt()
        except errors as error:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"It did not start:\n{log.read_text()[-3000:]}") from error
            time.sleep(0.05)
