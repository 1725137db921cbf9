"""What the real programs that the tests start have in common."""

import itertools
import os
import socket
import time
from contextlib import suppress

import pytest

# Below the ports that the system hands out by itself, to a connection or for port 0.
_PORTS = range(20_000, 32_000)
_reservations = []


def missing(reason):
    """CI must run every test. Elsewhere, a missing program is no fault of the code."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_ports(count):
    """They stay free for as long as this process lives, even while a server of ours restarts."""
    return list(itertools.islice(filter(_reserve, _PORTS), count))


def _reserve(port):
    """Holding the UDP port of the same number keeps other test processes off it."""
    reservation = socket.socket(type=socket.SOCK_DGRAM)
    with suppress(OSError), socket.socket() as trial:
        reservation.bind(("127.0.0.1", port))
        trial.bind(("127.0.0.1", port))
        _reservations.append(reservation)
        return True
    reservation.close()
    return False


def wait_until_ready(process, log, attempt, errors, patience_s=90):
    deadline = time.monotonic() + patience_s
    while True:
        try:
            return attempt()
        except errors as error:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"It did not start:\n{log.read_text()[-3000:]}") from error
            time.sleep(0.05)
