"""Tests of a question's wording, shared by script advice, interviewers and scorecards.

They know English only, and would rather miss a fault than report a false one. Words in quotation
marks are the participant's or the product's, so they are never held against the asker.
"""

import re

_QUOTATION = re.compile(r"""“[^“”]*”|"[^"]*"|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w))*+['’]""")
_SENTENCE = re.compile(r"[^.?!]+[.?!]*")

_VERDICT = (
    r"(?:easy|easier|simple|simpler|intuitive|clear|clearer|obvious|helpful|useful|convenient|"
    r"great|good|better|nice|amazing|smooth|quick|faster|satisfied|happy|pleased|excited|"
    r"difficult|hard|confus(?:ing|ed)|frustrat(?:ing|ed)|annoy(?:ing|ed)|bad|worse|slow|unclear)"
)
_FEEL = r"(?:like|love|enjoy|hate|dislike|prefer|appreciate)"
_AUXILIARY = r"(?:do|does|did|is|are|was|were|have|has|would|could|will|can|should)"
_QUESTION_WORD = r"(?:what|why|how|when|where|who|which)"
_OPENING = r"(?:^|[,:;] )(?:(?:and|so|but) )?"

# These press for agreement, whatever else the sentence says.
_PRESSING = re.compile(
    "|".join(
        [
            rf"{_OPENING}(?:{_AUXILIARY}n't|won't|can't) (?!\w+ing\b)\w+.*\?",
            rf", (?:right|correct|yes|no|(?:{_AUXILIARY}(?:n't)?|won't) (?:it|you|they|there))\?",
            r"\b(?:do|would|you'd|you) (?:you )?agree that\b|\b(?:do|would) you agree\b",
            r"^(?:surely|obviously|clearly)\b|\byou must have (?:been|felt|found)\b",
            r"^(?:most|many|other) (?:people|users|customers) (?:say|think|find|love|like|prefer)",
        ]
    )
)
# These supply the verdict, unless the sentence offers the other side too.
_ONE_SIDED = re.compile(
    "|".join(
        [
            rf"{_OPENING}how {_VERDICT} (?:is|are|was|were|did|do|would)\b",
            rf"{_OPENING}(?:how much|why) (?:do|did) you {_FEEL}\b",
            rf"{_OPENING}(?:do|did) you {_FEEL} (?!to\b)",
            rf"{_OPENING}what (?:do|did) you (?:love|hate)\b",
            rf"{_OPENING}(?:is|are|was|were|would|(?:do|did) you (?:find|think|feel)) "
            rf"(?!there\b|anything\b)(?:[\w'-]+ ){{1,6}}{_VERDICT}(?: to [\w ]+| for you)?\?",
            rf"{_OPENING}why (?:is|are|was|were) (?:[\w'-]+ ){{1,5}}{_VERDICT}\b",
            r"\bour (?:\w+ )?(?:amazing|great|improved|beautiful|powerful|intuitive|excellent)\b",
        ]
    )
)
_BALANCED = re.compile(
    rf"\bor (?:\w+ ){{0,2}}(?:{_VERDICT}|{_FEEL}|not)\b|\bif at all\b|\bif any(?:thing)?\b"
)
_ASKS = re.compile(rf"\b(?:{_QUESTION_WORD}|{_AUXILIARY} (?:you|it|that|there))\b")
_SECOND_QUESTION = re.compile(
    rf"\band,? (?:also |if so,? )?(?:why\b|how come\b|{_AUXILIARY} you\b|"
    rf"(?:what|how|where|when|who|which) (?:\w+ )?(?:{_AUXILIARY}|happened|made)\b)"
)
_TWO_VERDICTS = re.compile(rf"\b{_VERDICT} and {_VERDICT}\b")


def is_leading(question: str) -> bool:
    """Whether the question suggests its own answer."""
    return any(
        _PRESSING.search(sentence)
        or (_ONE_SIDED.search(sentence) and not _BALANCED.search(sentence))
        for sentence in _own_sentences(question)
    )


def is_stacked(question: str) -> bool:
    """Whether it asks two things at once, so that an answer may be to either."""
    asked = [sentence for sentence in _own_sentences(question) if sentence.endswith("?")]
    return len(asked) > 1 or any(map(_is_double_barrelled, asked))


def _is_double_barrelled(sentence: str) -> bool:
    second = _SECOND_QUESTION.search(sentence)
    if second and _ASKS.search(sentence, 0, second.start()):
        return True
    return bool(_TWO_VERDICTS.search(sentence))


def _own_sentences(text: str) -> list[str]:
    own = " ".join(_QUOTATION.sub("that", text).replace("’", "'").lower().split())
    return [sentence.strip() for sentence in _SENTENCE.findall(own)]
