"""Lets cards be counted from indexes alone."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_COUNTED_BY = ["review_status", "signal_type", "target_surface", "intensity", "confidence"]


def upgrade() -> None:
    status = sa.Column(
        "review_status", sa.String(20), nullable=False, server_default="needs_review"
    )
    op.add_column("cards", status)
    op.execute(
        "UPDATE cards SET review_status ="
        " (SELECT review_status FROM card_decisions WHERE card_decisions.card = cards.id)"
        " WHERE id IN (SELECT card FROM card_decisions WHERE review_status <> 'needs_review')"
    )
    for replaced in ("ix_cards_listing", "ix_cards_interview", "ix_cards_finding"):
        op.drop_index(replaced, "cards")
    listed = ["interview", "position", "id", "finding", "segment"]
    op.create_index("ix_cards_listing", "cards", [*listed, *_COUNTED_BY])
    op.create_index("ix_cards_finding", "cards", ["finding", "interview", "id", *_COUNTED_BY])
    op.drop_index("ix_interviews_study", "interviews")
    counted = ["study", "id", "kind", "excluded", "participant", "status", "started_at"]
    op.create_index("ix_interviews_study", "interviews", counted)
