"""What a search looks through."""

import unicodedata
from collections.abc import Mapping
from typing import Any

_TYPED_AS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\0": " "})


def folded(text: str) -> str:
    """As people type it when they search: without case, Latin accents or curly quotes."""
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_TYPED_AS))
    bare = "".join(each for each in letters if not "\u0300" <= each <= "\u036f")
    return unicodedata.normalize("NFC", bare)


def words_row(card: Mapping[str, Any]) -> dict[str, str]:
    """From a card as it is stored."""
    answers = (answer for asked in card["explanations"] for answer in asked["answer"])
    parts = (*card["other_quotes"], *answers, *card["observed_facts"])
    fields = ("quote", "headline", "claim", "page_title", "page_url", "control")
    texts = (*(card[name] or "" for name in fields), *(part["text"] for part in parts))
    return {"card": card["id"], "words": folded("\n".join(texts))}
