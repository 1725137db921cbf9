"""Ctrl-C and SIGTERM, for the commands that run until they are stopped."""

import asyncio
import logging
import os
import signal
import threading
from contextlib import suppress

STOP_LIMIT_S = 25
"""Service managers commonly kill after 30 s."""

log = logging.getLogger(__name__)


def stop_signal() -> asyncio.Event:
    """Once it is set, the process ends within the limit, whatever it is waiting for."""
    stopped = asyncio.Event()

    def stop() -> None:
        stopped.set()
        last_resort = threading.Timer(STOP_LIMIT_S, _end_now)
        last_resort.daemon = True
        last_resort.start()

    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows, Ctrl-C cancels the task instead.
            asyncio.get_running_loop().add_signal_handler(number, stop)
    return stopped


def _end_now() -> None:
    log.warning("Stopping without waiting any longer. Unfinished work will be taken up again.")
    os._exit(0)
