"""One-time codes that stand in for a participant's token. Any node can redeem one.

The token is sealed with the code, of which only a hash is kept, so the rows open no interview.
"""

import hashlib
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from thinkaloud.store.hashing import hashed
from thinkaloud.store.schema import UtcTime, metadata

LIFE = timedelta(minutes=10)
CODES_AN_INTERVIEW = 20

handovers = sa.Table(
    "handovers",
    metadata,
    sa.Column("code_hash", sa.String(64), primary_key=True),
    sa.Column(
        "interview", sa.ForeignKey("interviews.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("sealed_token", sa.LargeBinary, nullable=False),
    sa.Column("made_at", UtcTime, nullable=False),
)


class HandoverStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def offer(self, interview_id: str, code: str, token: str) -> None:
        """A code that is already on offer keeps its first token."""
        now = datetime.now(UTC)
        theirs = sa.select(handovers.c.code_hash).filter_by(interview=interview_id)
        surplus = theirs.order_by(handovers.c.made_at.desc()).offset(CODES_AN_INTERVIEW)
        stale = (handovers.c.made_at < now - LIFE) | handovers.c.code_hash.in_(surplus)
        row = handovers.insert().values(
            code_hash=hashed(code),
            interview=interview_id,
            sealed_token=_masked(token.encode(), code),
            made_at=now,
        )
        try:
            with self._engine.begin() as connection:
                connection.execute(row)
                connection.execute(handovers.delete().where(stale))
        except sa.exc.IntegrityError:
            pass  # It is on offer, or the interview has just been erased.

    def redeem(self, code: str) -> str | None:
        this = handovers.c.code_hash == hashed(code)
        with self._engine.begin() as connection:
            # A site asks every second until its code is on offer. That must take no write lock.
            if not connection.scalar(sa.select(sa.exists().where(this))):
                return None
            row = connection.execute(handovers.delete().where(this).returning(handovers)).first()
        if row is None or row.made_at < datetime.now(UTC) - LIFE:
            return None
        return _masked(row.sealed_token, code).decode()


def _masked(secret: bytes, code: str) -> bytes:
    """Its own inverse."""
    pad = hashlib.shake_256(f"handover {code}".encode()).digest(len(secret))
    return bytes(a ^ b for a, b in zip(secret, pad, strict=True))
