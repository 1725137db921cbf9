"""A segment's clock, as a value. It runs through page loads and stops when nobody is there."""

import math
from dataclasses import dataclass, replace

ABSENCE_GRACE_MS = 20_000
ABANDON_AFTER_MS = 30 * 60_000


@dataclass(frozen=True)
class Clock:
    counted_ms: int = 0
    mark_ms: int = 0
    """The time up to which `counted_ms` has been counted."""
    paused_since_ms: int | None = None
    away_since_ms: int | None = None
    idle_since_ms: int | None = None
    """Since when the participant has been paused or away without a break."""

    @property
    def _stops_at_ms(self) -> float:
        if self.paused_since_ms is not None:
            return self.mark_ms
        if self.away_since_ms is not None:
            return self.away_since_ms + ABSENCE_GRACE_MS
        return math.inf

    @property
    def abandons_at_ms(self) -> int | None:
        return None if self.idle_since_ms is None else self.idle_since_ms + ABANDON_AFTER_MS

    def read(self, now_ms: int) -> int:
        return self.counted_ms + max(0, int(min(now_ms, self._stops_at_ms)) - self.mark_ms)

    def reaches(self, reading_ms: int) -> int | None:
        """When the clock will show this reading, or None if it stops first."""
        at_ms = self.mark_ms + max(0, reading_ms - self.counted_ms)
        return at_ms if at_ms <= max(self.mark_ms, self._stops_at_ms) else None

    def reset(self, now_ms: int) -> "Clock":
        return replace(self, counted_ms=0, mark_ms=now_ms)

    def with_pause(self, paused: bool, now_ms: int) -> "Clock":
        return self._changed(now_ms, now_ms if paused else None, self.away_since_ms)

    def with_absence(self, away: bool, now_ms: int) -> "Clock":
        return self._changed(now_ms, self.paused_since_ms, now_ms if away else None)

    def skipping(self, from_ms: int, to_ms: int) -> "Clock":
        """The clock as if this stretch, in which the server was down, had not passed."""

        def shifted(since_ms: int | None) -> int | None:
            return None if since_ms is None else since_ms + to_ms - from_ms

        return Clock(
            self.read(from_ms),
            to_ms,
            self.paused_since_ms,
            shifted(self.away_since_ms),
            shifted(self.idle_since_ms),
        )

    def _changed(self, now_ms: int, paused_ms: int | None, away_ms: int | None) -> "Clock":
        if paused_ms is None and away_ms is None:
            idle_ms = None
        else:
            idle_ms = now_ms if self.idle_since_ms is None else self.idle_since_ms
        return Clock(self.read(now_ms), now_ms, paused_ms, away_ms, idle_ms)
