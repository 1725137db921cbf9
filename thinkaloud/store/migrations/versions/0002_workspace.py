"""The workspace: access, upkeep, erasure notes, script texts and what can be undone."""

import uuid

import sqlalchemy as sa
from alembic import op

from thinkaloud.store.words import words_row

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_access()
    _create_upkeep()
    _create_history()
    _index_cards()


def _create_access() -> None:
    workspace = op.create_table(
        "workspace",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("retention_days", sa.Integer),
    )
    op.bulk_insert(workspace, [{"id": str(uuid.uuid4())}])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("secret_hash", sa.String(64), nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("hint", sa.String(20), nullable=False),
        sa.Column("scopes", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("last_used_at", sa.DateTime),
        sa.Column("revoked_at", sa.DateTime),
    )
    op.create_table(
        "passes",
        sa.Column("secret_hash", sa.String(64), primary_key=True),
        sa.Column("purpose", sa.String(120), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )


def _create_upkeep() -> None:
    op.create_table(
        "chores",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("subject", sa.String(100)),
    )
    op.create_table(
        "extraction_failures",
        sa.Column("interview", sa.String(40), _of_interview(), primary_key=True),
        sa.Column("cause", sa.Text, nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("interview_id", sa.String(40), nullable=False, index=True),
        sa.Column("study", sa.String(100)),
        sa.Column("cause", sa.String(20), nullable=False),
        sa.Column("erased_at", sa.DateTime, nullable=False, index=True),
        sa.Column("quoted_in", sa.JSON, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False, index=True),
        sa.Column("acknowledged", sa.Boolean, nullable=False),
    )


def _create_history() -> None:
    op.create_table(
        "script_texts",
        sa.Column("study", sa.String(100), sa.ForeignKey("studies.handle"), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "card_history",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("card", sa.String(40), nullable=False, index=True),
        sa.Column("interview", sa.String(40), _of_interview(), nullable=False, index=True),
        sa.Column("before", sa.JSON, nullable=False),
    )


def _index_cards() -> None:
    op.create_index("ix_interviews_newest", "interviews", ["started_at", "id"], unique=True)
    listed = ["interview", "position", "id", "finding", "signal_type", "target_surface"]
    op.create_index("ix_cards_listing", "cards", [*listed, "segment", "intensity", "confidence"])
    of_card = sa.ForeignKey("cards.id", ondelete="CASCADE")
    card_words = op.create_table(
        "card_words",
        sa.Column("card", sa.String(40), of_card, primary_key=True),
        sa.Column("words", sa.Text, nullable=False),
    )
    stored = sa.select(sa.column("card", sa.JSON)).select_from(sa.table("cards"))
    op.bulk_insert(card_words, [words_row(card) for card in op.get_bind().scalars(stored)])


def _of_interview() -> sa.ForeignKey:
    return sa.ForeignKey("interviews.id", ondelete="CASCADE")
