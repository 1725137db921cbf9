"""Trackers: deliveries, what is on its way, resolved evidence and recurrences."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create_deliveries()
    _create_outbox()
    _create_watch()


def _create_deliveries() -> None:
    op.create_table(
        "deliveries",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column(
            "finding", sa.String(40), sa.ForeignKey("findings.id"), nullable=False, unique=True
        ),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("state", sa.String(30), nullable=False),
        sa.Column("tracker", sa.String(20)),
        sa.Column("target", sa.Text),
        sa.Column("issue", sa.JSON),
        sa.Column("checked_at", sa.DateTime),
        sa.Column("problem", sa.Text),
        sa.Column("fixed_at", sa.DateTime),
        sa.Column("fixed_by_hand", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "delivery_history",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("delivery", sa.String(36), _of_delivery(), nullable=False, index=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("before", sa.String(30), nullable=False),
        sa.Column("after", sa.String(30), nullable=False),
        sa.Column("source", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )


def _create_outbox() -> None:
    op.create_table(
        "outbox",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("delivery", sa.String(36), _of_delivery(), nullable=False),
        sa.Column("status", sa.String(20), nullable=False, index=True),
        sa.Column("title", sa.Text),
        sa.Column("body", sa.Text),
        sa.Column("quoted", sa.JSON, nullable=False),
        sa.Column("attempted_at", sa.DateTime),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
    )
    op.create_table(
        "rate_limits",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tracker", sa.String(20), nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
    )


def _create_watch() -> None:
    op.create_table(
        "resolutions",
        sa.Column("card", sa.String(40), primary_key=True),
        sa.Column("delivery", sa.String(36), _of_delivery(), primary_key=True, index=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
    )
    op.create_table(
        "recurrences",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("delivery", sa.String(36), _of_delivery(), nullable=False, index=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
        sa.Column("card", sa.String(40), nullable=False),
        sa.Column("resolved_card", sa.String(40), nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("status", sa.String(20), nullable=False, server_default="candidate"),
        sa.Column("reviewed_at", sa.DateTime),
    )


def _of_delivery() -> sa.ForeignKey:
    return sa.ForeignKey("deliveries.id")


def _of_interview() -> sa.ForeignKey:
    return sa.ForeignKey("interviews.id", ondelete="CASCADE")
