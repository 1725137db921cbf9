"""A webhook says which issue to look at. Nothing else in it is believed."""

import hmac
from collections.abc import Mapping
from contextlib import suppress
from json import loads
from typing import Any

from extraction.trackers.protocol import TrackerName

MAX_AGE_MS = 60_000


class Unsigned(Exception):
    pass


def issue_named(
    tracker: TrackerName, secret: str, headers: Mapping[str, str], body: bytes, now_s: float
) -> str | None:
    """The id of the issue that a webhook is about, if it is about one."""
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    if tracker == "github":
        _compare(headers.get("X-Hub-Signature-256", ""), f"sha256={signature}")
        repository, number = _at(body, "repository", "full_name"), _at(body, "issue", "number")
        return f"{repository}#{number}".lower() if repository and number else None
    _compare(headers.get("Linear-Signature", ""), signature)
    sent_ms = _at(body, "webhookTimestamp")
    if not (isinstance(sent_ms, int | float) and abs(now_s * 1000 - sent_ms) <= MAX_AGE_MS):
        raise Unsigned("Its time is missing, or more than a minute from this server's.")
    return str(_at(body, "data", "id")) if _at(body, "type") == "Issue" else None


def _compare(given: str, wanted: str) -> None:
    if not hmac.compare_digest(given.encode(errors="replace"), wanted.encode()):
        raise Unsigned("Its signature does not match the secret.")


def _at(body: bytes, *path: str) -> Any:
    with suppress(ValueError, LookupError, TypeError):
        value = loads(body)
        for name in path:
            value = value[name]
        return value
    return None
