"""Remembers which bucket holds the media."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table("bucket_mark", sa.Column("mark", sa.String(36), primary_key=True))
