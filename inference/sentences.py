"""Splits text into pieces that can be synthesised and played one after another."""

import re
from collections.abc import Iterator

_LONGEST = 240  # characters: some fifteen seconds of speech, and a second to synthesise
# An apostrophe inside or after a word opens nothing, and a mark never closed quotes nothing.
_QUOTATION = re.compile(
    r'"[^"]{0,400}"|“[^”]{0,400}”|„[^“”]{0,400}[“”]|«[^»]{0,400}»|「[^」]{0,400}」'
    r"|(?<!\w)['‘]\S.{0,400}?['’](?!\w)"
)
_END = re.compile(r"""[.?!…]+["'”’»)\]]*(?= )|[。？！]+」?""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|cf|approx|(?:[a-z]\.)+[a-z])|^\d+)\.$", re.IGNORECASE
)


def split_sentences(text: str) -> list[str]:
    return [
        piece
        for paragraph in re.split(r"\n\s*\n", text)
        for sentence in _sentences(" ".join(paragraph.split()))
        for piece in _bounded(sentence.strip())
        if piece
    ]


def _sentences(text: str) -> Iterator[str]:
    quoted = {
        index
        for match in _QUOTATION.finditer(text)
        for index in range(match.start() + 1, match.end())
    }
    start = 0
    for match in _END.finditer(text):
        end = match.end()
        sentence = text[start:end].strip()
        runs_on = text[end : end + 2].strip()[:1].islower()
        if not (end in quoted or runs_on or _ABBREVIATION.search(sentence[-12:])):
            yield sentence
            start = end
    yield text[start:]


def _bounded(sentence: str) -> Iterator[str]:
    while len(sentence) > _LONGEST:
        breaks = (sentence.rfind(mark, _LONGEST // 4, _LONGEST) for mark in (". ", "; ", ", ", " "))
        end = next((index + 1 for index in breaks if index > 0), _LONGEST)
        yield sentence[:end].strip()
        sentence = sentence[end:].strip()
    yield sentence
