"""Simulated participants: rehearsals, and the decide-only API's people, sessions and turns."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _create_rehearsals()
    _create_sessions()


def _create_rehearsals() -> None:
    op.create_table(
        "rehearsals",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column(
            "study", sa.String(100), sa.ForeignKey("studies.handle"), nullable=False, index=True
        ),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.String(20), nullable=False),
        sa.Column("finished", sa.Integer, nullable=False),
        sa.Column("engine", sa.Text, nullable=False),
        sa.Column("activity", sa.Text, nullable=False),
        sa.Column("problem", sa.Text),
    )
    of_interview = sa.ForeignKey("interviews.id", ondelete="CASCADE")
    op.create_table(
        "rehearsal_traces",
        sa.Column("interview", sa.String(40), of_interview, primary_key=True),
        sa.Column(
            "rehearsal", sa.String(40), sa.ForeignKey("rehearsals.id"), nullable=False, index=True
        ),
        sa.Column("trace", sa.JSON, nullable=False),
    )


def _create_sessions() -> None:
    op.create_table(
        "simulated_people",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("profile", sa.JSON, nullable=False),
    )
    op.create_table(
        "simulated_sessions",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("created_at", sa.DateTime, nullable=False, index=True),
        sa.Column("api_key", sa.String(40)),
        sa.Column("idempotency_key", sa.String(255), unique=True),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("person", sa.JSON, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("status", sa.String(20), nullable=False),
        sa.Column("turn_count", sa.Integer, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("frames_expire_at", sa.DateTime, index=True),
    )
    of_session = sa.ForeignKey("simulated_sessions.id", ondelete="CASCADE")
    op.create_table(
        "simulated_turns",
        sa.Column("session", sa.String(36), of_session, primary_key=True),
        sa.Column("turn_index", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.String(36), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("request_sha256", sa.String(64), nullable=False),
        sa.Column("turn", sa.JSON, nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
    )
