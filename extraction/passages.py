"""Cuts speech into stretches that say one thing each and are short enough to quote."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from capture.cues import HINT_BELOW, MAX_QUOTE_CHARS, Cue, is_loose_end, opens_clause, past_lead_in
from capture.moments import RESPONSES
from capture.words import COMMA, Word, sentences_in

_USUAL_WORDS = 14
_MAX_WORDS = 28
_MIN_WORDS = 5
_MIN_QUOTED_WORDS = 3
_MARKS = '"“”'
_CLOSING = re.compile('[.,]?["”]')

Span = tuple[int, int]


def passages_in(text: str, cues: Sequence[Cue]) -> list[Span]:
    """Sentences, cut between clauses where they run long or turn from one kind of cue to another.
    The spans leave out lead-ins such as "okay, so" and keep a closing question mark."""
    turns = _turning_points(cues)
    spans = []
    for sentence in sentences_in(text):
        for words in _pieces(sentence.words, turns):
            first = past_lead_in(words, 0, len(words) - _MIN_QUOTED_WORDS)
            kept = (
                words[i] for i in reversed(range(first, len(words))) if not is_loose_end(words, i)
            )
            last = next(kept, words[-1])
            start, end, stop = words[first].start, last.end, sentence.stop
            if stop and last is sentence.words[-1] and stop.text[0] in "?!？！":
                end = stop.start + 1
            spans.append((start, start + len(text[start:end][:MAX_QUOTE_CHARS].rstrip())))
    return spans


def with_quotation_marks(text: str, span: Span) -> Span:
    """Takes in a mark just outside the span, where its partner is inside."""
    start, end = span
    if sum(map(text[start:end].count, _MARKS)) % 2:
        if closing := _CLOSING.match(text, end):
            return start, closing.end()
        if start and text[start - 1] in _MARKS:
            return start - 1, end
    return span


def _turning_points(cues: Sequence[Cue]) -> set[int]:
    firm = [cue for cue in cues if cue.weight >= HINT_BELOW]
    return {
        after.start
        for before, after in pairwise(firm)
        if before.end <= after.start and before.kind != after.kind
        if RESPONSES & {before.kind, after.kind}
    }


def _pieces(words: Sequence[Word], turns: set[int]) -> Iterator[Sequence[Word]]:
    first = 0
    while first < len(words):
        end = _cut(words, first, turns)
        yield words[first:end]
        first = end


def _cut(words: Sequence[Word], first: int, turns: set[int]) -> int:
    """Where the passage that begins at `first` ends."""
    # The halves of a contraction share a place, and stay together.
    ends = [
        i
        for i in range(first + 1, min(first + _MAX_WORDS, len(words)) + 1)
        if i == len(words) or words[i].start >= words[i - 1].end
    ]
    ends = [i for i in ends if words[i - 1].end - words[first].start <= MAX_QUOTE_CHARS] or ends[:1]
    inside = [i for i in ends if i < len(words)]
    if turn := next((i for i in inside if words[i].start in turns), None):
        return turn
    if len(words) - first <= _USUAL_WORDS:
        return ends[-1]
    roomy = [i for i in inside if first + _MIN_WORDS <= i <= len(words) - _MIN_WORDS]
    breaks = [i for i in roomy if _merit(words, i)]
    if near := [i for i in breaks if i <= first + _USUAL_WORDS]:
        return max(reversed(near), key=lambda i: _merit(words, i))
    return breaks[0] if breaks else ends[-1]


def _merit(words: Sequence[Word], i: int) -> int:
    """How natural it is to begin a passage at this word."""
    new_clause = words[i].text != COMMA and opens_clause(words, i)
    return (words[i - 1].text == COMMA) + new_clause
