"""The trackers that the settings name. Each is only read, so nothing is created there."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from extraction.trackers.protocol import LABELS, TrackerError, TrackerName
from thinkaloud.doctor.results import Result
from thinkaloud.errors import BadInput
from thinkaloud.settings import Settings
from thinkaloud.tracking.settings import HOW_TO_CONNECT, TrackerSettings, tracker_settings


async def connected(settings: Settings, language: str) -> AsyncIterator[Result]:
    try:
        trackers = tracker_settings(local=settings.local)
    except BadInput as error:
        yield Result("trackers", "failed", str(error))
        return
    for name in trackers.connected:
        yield await asyncio.to_thread(_try, trackers, name)
    if bool(trackers.github_token) != bool(trackers.github_repository):
        yield Result("GitHub", "warning", f"It needs both {HOW_TO_CONNECT['github']}.")
    if trackers.linear_team and not trackers.linear_api_key:
        yield Result("Linear", "warning", f"It needs {HOW_TO_CONNECT['linear']} too.")


def _try(trackers: TrackerSettings, name: TrackerName) -> Result:
    try:
        with trackers.open(name) as tracker:
            destination = tracker.destination()
            tracker.find(str(uuid.uuid4()), datetime.now(UTC))
    except TrackerError as error:
        return Result(LABELS[name], "failed", str(error))
    detail = f"read the issues of {destination.name}, and did not try to write one"
    if destination.public:
        detail += ". It is public, so anyone could read the quotes that are sent there."
    return Result(LABELS[name], "warning" if destination.public else "ok", detail)
