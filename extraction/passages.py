"""Cuts speech into stretches that say one thing each and are short enough to quote."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from capture.cues import HINT_BELOW, MAX_QUOTE_CHARS, Cue, opens_clause, past_lead_in
from capture.moments import RESPONSES
from capture.words import COMMA, Word, sentences_in

MAX_WORDS = 22
_MIN_WORDS = 5
_MIN_QUOTED_WORDS = 3

Span = tuple[int, int]


def passages_in(text: str, cues: Sequence[Cue]) -> list[Span]:
    """Sentences, cut between clauses where they run long or turn from one kind of cue to another.
    The spans leave out lead-ins such as "okay, so" and keep a closing question mark."""
    turns = _turning_points(cues)
    spans = []
    for sentence in sentences_in(text):
        for words in _pieces(sentence.words, turns):
            first = past_lead_in(words, 0, len(words) - _MIN_QUOTED_WORDS)
            last = words[-2] if words[-1].text == COMMA and len(words) > 1 else words[-1]
            start, end, stop = words[first].start, last.end, sentence.stop
            if stop and last is sentence.words[-1] and stop.text[0] in "?!？！":
                end = stop.start + 1
            spans.append((start, start + len(text[start:end][:MAX_QUOTE_CHARS].rstrip())))
    return spans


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
    reach = min(first + MAX_WORDS, len(words))
    # The halves of a contraction share a place, and stay together.
    gaps = [i for i in range(first + 1, reach) if words[i].start >= words[i - 1].end]
    if turn := next((i for i in gaps if words[i].start in turns), None):
        return turn
    too_long = [i for i in gaps if words[i].end - words[first].start > MAX_QUOTE_CHARS]
    if too_long:
        return too_long[0]
    if reach == len(words) or not gaps:
        return reach
    roomy = [i for i in gaps if first + _MIN_WORDS <= i <= len(words) - _MIN_WORDS] or gaps

    def merit(i: int) -> tuple[int, int]:
        after_comma = words[i - 1].text == COMMA
        new_clause = words[i].text != COMMA and opens_clause(words, i)
        return 2 * after_comma + 2 * new_clause + (words[i].text == "i"), i

    return max(roomy, key=merit)
