"""The interpreter, set up for a process in which hundreds of conversations share one loop."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any

_SWITCH_INTERVAL_S = 0.001
"""The longest that a busy thread keeps the loop waiting. Python's own is 5 ms, at every call."""
_COLLECT_AFTER = (700, 3, 100)
"""Often for young objects, so that each pause is a few milliseconds, and seldom for the rest."""


def run_server(main: Coroutine[Any, Any, None]) -> None:
    """Call it once the models are loaded: what exists by then is never searched for garbage."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_COLLECT_AFTER)
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)
