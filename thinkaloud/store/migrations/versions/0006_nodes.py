"""Several nodes: which are alive, which one owns an interview, and codes that all can redeem."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "nodes",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("url", sa.Text),
        sa.Column("expires_s", sa.Double, nullable=False),
    )
    op.add_column("interviews", sa.Column("owner", sa.String(32)))
    op.add_column("interviews", sa.Column("epoch", sa.Integer, nullable=False, server_default="0"))
    of_interview = sa.ForeignKey("interviews.id", ondelete="CASCADE")
    op.create_table(
        "handovers",
        sa.Column("code_hash", sa.String(64), primary_key=True),
        sa.Column("interview", sa.String(40), of_interview, nullable=False, index=True),
        sa.Column("sealed_token", sa.LargeBinary, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
