"""What the classifier sees of a passage. Changing anything here means training it again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

from capture.cues import HINT_BELOW, cues_in
from capture.moments import RESPONSES
from capture.words import COMMA, sentences_in

BUCKETS = 1 << 16
_SHORT_WORDS = 5

# Words that play one part, so that what is learnt of one holds for the others.
_ROLES = {
    word: role
    for role, words in {
        "NOT": "not no never nothing nowhere none neither nope non nicht pas não",
        "WH": "what where why how which",
        "HEDGE": "maybe perhaps probably guess suppose assume might seems seem apparently",
        "BUT": "but though however although",
        "STILL": "still again anymore keeps keep kept",
        "OH": "oh ah uh huh oops whoops wait ugh",
        "AUX": "do does did can could will would should",
        "BE": "is are was were am",
        "ME": "i we",
        "IT": "it this that these they there",
        "KNOW": "know understand sure tell figure idea clue",
        "FIND": "find see seeing finding found show showing",
    }.items()
    for word in words.split()
}


@dataclass(frozen=True)
class Passage:
    text: str
    answers: bool = False
    """It opens a reply to the interviewer."""
    after_pause: bool = False
    continues: bool = True
    """Nothing, such as a question or a long silence, parts it from the passage before."""


def buckets_of(passage: Passage) -> list[int]:
    return sorted({crc32(term.encode(errors="replace")) % BUCKETS for term in _terms(passage)})


def _terms(passage: Passage) -> Iterator[str]:
    text = passage.text
    words = [w.text for sentence in sentences_in(text) for w in sentence.words if w.text != COMMA]
    roles = [_ROLES.get(word, "_") for word in words]
    # The plain words have lost their fillers and padding, which say something too.
    yield from re.findall(r"\w+|[?!]", text.lower().replace("？", "?"))
    yield from _runs(words, 3)
    yield from _runs(roles, 3)
    yield from _runs([_ROLES.get(word, word) for word in words], 2)
    present = sorted(set(roles) - {"_"})
    yield from (f"{one}&{other}" for one in present for other in present if one < other)
    yield f"length {min(len(words) // 3, 5)}"
    for cue in cues_in(text):
        firm = cue.weight >= HINT_BELOW
        yield f"cue {cue.kind} {firm}"
        if cue.kind not in RESPONSES:
            yield from (f"trouble over {step}" for step in range(2, int(cue.weight * 10) + 1))
            if passage.answers:
                yield f"answer with trouble {firm}"
    if passage.answers and len(words) <= _SHORT_WORDS:
        yield from (f"short answer {role}" for role in present)


def _runs(words: list[str], longest: int) -> Iterator[str]:
    padded = ["^", *words, "$"]
    yield from words
    for length in range(2, longest + 1):
        for first in range(len(padded) - length + 1):
            yield " ".join(padded[first : first + length])
