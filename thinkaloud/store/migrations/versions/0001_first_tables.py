"""Studies, interviews, their records and their evidence."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("handle", sa.String(100), primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("script", sa.JSON, nullable=False),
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
    op.create_table(
        "cards",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("card", sa.JSON, nullable=False),
    )


def _of_interview() -> sa.ForeignKey:
    return sa.ForeignKey("interviews.id", ondelete="CASCADE")
