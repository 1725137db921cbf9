"""What is asked of a tracker, and how it can fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

TrackerName = Literal["linear", "github"]
LABELS: dict[TrackerName, str] = {"linear": "Linear", "github": "GitHub"}

IssueState = Literal[
    "awaiting_product_triage", "accepted", "in_progress", "completed", "declined", "duplicate"
]


@dataclass(frozen=True)
class Issue:
    """Stored: a new field needs a default."""

    id: str
    key: str
    """As people say it: `ENG-12`, or `acme/shop#12`."""
    url: str
    state: IssueState
    status: str
    """The state in the tracker's own words."""
    completed_at: datetime | None = None
    """Set in the state `completed`, and in no other."""
    etag: str | None = None


@dataclass(frozen=True)
class Destination:
    name: str
    public: bool = False


@dataclass(frozen=True)
class Text:
    title: str
    body: str
    quoted: tuple[str, ...]
    """The interviews that it takes words or steps from."""


class TrackerError(Exception):
    """The request had no effect, and trying again will not help. The message is for people."""


class Unavailable(TrackerError):
    """The request had no effect, and may work later."""


class Unanswered(Unavailable):
    """The request may or may not have had its effect."""


class RateLimited(Unavailable):
    def __init__(self, label: str, wait_s: float) -> None:
        super().__init__(f"{label}'s rate limit has been reached.")
        self.wait_s = wait_s


class Tracker(Protocol):
    """`key` is a version 4 UUID that stands for one issue or comment, however often it is tried.
    `since` is the earliest that it can have been made."""

    refuses_repeats: bool
    """A second creation under the same key makes nothing."""

    def destination(self) -> Destination: ...

    def create(self, key: str, title: str, body: str) -> Issue: ...

    def find(self, key: str, since: datetime) -> Issue | None: ...

    def read(self, issues: Sequence[Issue]) -> Iterator[tuple[Issue, Issue | None]]:
        """Each issue as it was and as it now is, or None if it cannot be seen."""

    def comment(self, issue: Issue, key: str, body: str) -> None: ...

    def has_comment(self, issue: Issue, key: str, since: datetime) -> bool: ...


def marker(key: str) -> str:
    """GitHub has no key of its own for a creation, so the body carries one, unseen."""
    return f"<!-- thinkaloud:{key} -->"
