"""Studies, interviews, their records, their evidence and the findings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_records()
    _create_evidence()
    _create_decisions()


def _create_records() -> None:
    op.create_table(
        "studies",
        sa.Column("handle", sa.String(100), primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("script", sa.JSON, nullable=False),
        sa.Column("status", sa.String(20), nullable=False, server_default="active"),
        sa.Column("updated_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "interviews",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("study", sa.String(100), sa.ForeignKey("studies.handle"), index=True),
        sa.Column("revision", sa.Integer),
        sa.Column("script", sa.JSON, nullable=False),
        sa.Column("participant", sa.Text),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("timed", sa.Boolean, nullable=False),
        sa.Column("excluded", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("token_hash", sa.String(64), unique=True),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.String(20), nullable=False, index=True),
        sa.Column("last_entry", sa.Integer, nullable=False),
        sa.Column("alive_ms", sa.BigInteger, nullable=False),
        sa.Column("extracted_through", sa.Integer, nullable=False),
    )
    op.create_table(
        "entries",
        sa.Column("interview", sa.String(40), _of_interview(), primary_key=True),
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("t_ms", sa.BigInteger, nullable=False),
        sa.Column("segment", sa.String(100)),
        sa.Column("event", sa.JSON, nullable=False),
        sa.Column("origin", sa.String(60)),
        sa.UniqueConstraint("interview", "origin"),
    )


def _create_evidence() -> None:
    op.create_table(
        "extractions",
        sa.Column("interview", sa.String(40), _of_interview(), primary_key=True),
        sa.Column("entries_read", sa.Integer, nullable=False),
        sa.Column("took_part", sa.Boolean, nullable=False),
        sa.Column("run", sa.JSON, nullable=False),
    )
    op.create_table(
        "visits",
        sa.Column("interview", sa.String(40), _of_interview(), primary_key=True),
        sa.Column("route", sa.String(300), primary_key=True),
    )
    op.create_table(
        "groupings",
        sa.Column("study", sa.String(100), primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("study", sa.String(100), sa.ForeignKey("studies.handle"), index=True),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("description", sa.JSON, nullable=False),
        sa.Column("merged_into", sa.String(40)),
    )
    op.create_table(
        "cards",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("card", sa.JSON, nullable=False),
        sa.Column("signal_type", sa.String(40), nullable=False),
        sa.Column("target_surface", sa.String(40), nullable=False),
        sa.Column("segment", sa.String(100)),
        sa.Column("intensity", sa.Double, nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("traits", sa.JSON, nullable=False),
        sa.Column("vector", sa.LargeBinary),
        sa.Column("changed", sa.Boolean, nullable=False),
        sa.Column(
            "finding", sa.String(40), sa.ForeignKey("findings.id", ondelete="SET NULL"), index=True
        ),
    )


def _create_decisions() -> None:
    op.create_table(
        "card_decisions",
        sa.Column("card", sa.String(40), primary_key=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
        sa.Column("review_status", sa.String(20), nullable=False, server_default="needs_review"),
        sa.Column("reason", sa.Text),
        sa.Column("annotation", sa.Text),
        sa.Column("pinned", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("pinned_to", sa.String(40), sa.ForeignKey("findings.id"), index=True),
        sa.Column("manual_card", sa.JSON),
        sa.Column("decided_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "finding_decisions",
        sa.Column("finding", sa.String(40), sa.ForeignKey("findings.id"), primary_key=True),
        sa.Column("title", sa.Text),
        sa.Column("research_state", sa.String(20), nullable=False, server_default="draft"),
        sa.Column("decided_at", sa.DateTime, nullable=False),
    )


def _of_interview() -> sa.ForeignKey:
    return sa.ForeignKey("interviews.id", ondelete="CASCADE")
