"""Evidence cards, which can always be rebuilt from the record."""

from collections.abc import Sequence

import sqlalchemy as sa
from pydantic import TypeAdapter

from extraction.cards import Card
from thinkaloud.store.schema import cards, interviews

_CARD = TypeAdapter(Card)


class EvidenceStore:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def replace(self, interview_id: str, extracted: Sequence[Card]) -> None:
        rows = [
            {
                "id": card.id,
                "interview": interview_id,
                "position": position,
                "card": _CARD.dump_python(card, mode="json"),
            }
            for position, card in enumerate(extracted)
        ]
        with self._engine.begin() as connection:
            connection.execute(cards.delete().filter_by(interview=interview_id))
            if rows:
                connection.execute(cards.insert(), rows)

    def of(self, interview_id: str) -> list[Card]:
        query = sa.select(cards.c.card).filter_by(interview=interview_id).order_by(cards.c.position)
        with self._engine.connect() as connection:
            return [_CARD.validate_python(card) for card in connection.scalars(query)]

    def mark_extracted(self, interview_id: str, through_entry: int) -> None:
        done = interviews.update().filter_by(id=interview_id)
        with self._engine.begin() as connection:
            connection.execute(done.values(extracted_through=through_entry))
