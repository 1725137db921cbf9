"""Uploads, whose import goes on after the request has been answered."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    of_interview = sa.ForeignKey("interviews.id", ondelete="CASCADE")
    op.create_table(
        "uploads",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.String(20), nullable=False),
        sa.Column("percent", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
        sa.Column("interview_id", sa.String(40), of_interview, index=True),
        sa.Column("alive_at", sa.DateTime, nullable=False),
    )
