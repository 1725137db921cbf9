"""Small measures of English text."""

import re

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<=[.?!])\s+|\n+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


def vocabulary(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def any_of(alternatives: str) -> re.Pattern[str]:
    """Finds any of the `|`-separated alternatives as whole words, in any case."""
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


_SMALL_WORDS = vocabulary("""
    a about after again all also an and any anything are as at be because been before being but by
    can can't could couldn't did didn't do does doesn't don't else for from get go going got had
    has have how i i'd i'm i've if in into is isn't it it's its just like little make me more most
    much my no not now of off oh ok okay on one or our out over page really said say see so some
    something tell than that that's the their them then there they thing things think this those
    through time to too uh um up us very was wasn't we well were what what's when where which while
    who why will with would yeah yes you you'd you're you've your
""")


def straight(text: str) -> str:
    """The text on one line, with plain apostrophes."""
    return " ".join(text.replace("’", "'").split())


def words(text: str) -> list[str]:
    return _WORD.findall(straight(text).lower())


def gist(text: str) -> frozenset[str]:
    """Rough stems of the words that carry the meaning."""
    return frozenset(_ENDING.sub("", word) for word in words(text) if word not in _SMALL_WORDS)


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase is in the text, whatever its case and punctuation."""
    wanted = padded(phrase)
    return not wanted.isspace() and wanted in padded(text)


def padded(text: str) -> str:
    """Its words alone, with a space on either side of each."""
    return f" {' '.join(words(text))} "


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
