"""Names a problem by what most of its people spoke of, and how it troubled most of them.

One card's headline tells one person's story. The patterns are English: other speech counts towards
nothing here, and a finding with only that keeps its lead card's headline.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extraction.cards import Card
from extraction.findings.words import FURNITURE, subjects_in

ONLY_QUOTES = re.compile(r": “.*”$")
"""The end of a headline that quotes, for want of anything better to say."""

Told = Sequence[tuple[Card, str]]


@dataclass(frozen=True)
class Trouble:
    title: str
    sign: re.Pattern[str]
    headlines: tuple[str, ...] = ()
    """How headlines begin that already say it, and often say more."""


def _sign(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_TROUBLES = (
    Trouble(
        "Surprised by {}",
        _sign(
            r"surpris|unexpected|\w+(?:n't| not) expect|I thought|shock|sneak|sudden|whoa|come from"
            r"|out of nowhere|only (?:\w+ ){0,3}now|(?:at|until) the (?:very )?(?:end|last)"
            r"|earlier|up ?front|sooner|why (?:did|has)"
        ),
    ),
    Trouble(
        "Could not find {}",
        _sign(
            r"where\b(?! .*come from)|\w+(?:n't|not|to) (?:find|see|locate)\b|(?:look|hunt|search)"
            r"ing for|hidden|buried|tucked|nowhere|is there (?:an?|no)\b|there(?:'s| is) no\b"
        ),
        ("Could not find",),
    ),
    Trouble(
        "Could not make sense of {}",
        _sign(r"understand|means?\b|no idea wh|unclear|(?:n't know|not sure) wh|(?:no|any) sense"),
        ("Did not understand",),
    ),
    Trouble(
        "Could not get {} to work",
        _sign(
            r"\w+(?:n't| not) (?:work(?! out)|respond|load)|broken|crash|fr[oe]+z|nothing happen"
        ),
    ),
    Trouble("Had to wait for {}", _sign(r"slow|forever|lag(?:s|gy|ging)?\b|still loading")),
)
_OTHER_TROUBLE = Trouble("Had trouble with {}", _sign(""))
_AFTER_DETERMINER = re.compile(
    r"\b(?:the|an?|my|our|this|these|those|any|no|which|for|about)(?=((?: [^\W\d_]+\b(?!')){1,4}))",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:I|the|it|this|that|my|where|what|why)\b", re.IGNORECASE)
_VERB = re.compile(
    r"\w+(?:[^e]ed|ly)|(?:goe|seem|look|say|keep|make|doe|mean|get|come)s"
    r"|went|gone|came|kept|made|gave|felt|broke|froze"
)


def title_for(told: Told, where: str) -> str | None:
    """None where the lead card, which comes first, says it as well. A model's headlines do."""
    lead = told[0][0]
    told = [(card, text.replace("’", "'")) for card, text in told if _ENGLISH.search(text)]
    alone = len({card.interview_id for card, _ in told}) < 2
    if not lead.engine.startswith("keyless") or (alone and not ONLY_QUOTES.search(lead.headline)):
        return None
    people = _people_by_word(told)
    trouble, subject = _trouble(told), _subject(told, people)
    if subject is None:
        return None
    shared = max(people[word] for word in subjects_in(subject))
    if shared < 2 and trouble is _OTHER_TROUBLE:
        return None
    for card, _ in told:
        on_subject = any(people[word] >= shared for word in subjects_in(card.headline))
        if card.headline.startswith(trouble.headlines) and on_subject:
            return card.headline if "page" in card.headline else card.headline + where
    return trouble.title.format(f"the {subject}") + where


def _trouble(told: Told) -> Trouble:
    def people(trouble: Trouble) -> int:
        return len({card.interview_id for card, text in told if trouble.sign.search(text)})

    commonest = max(_TROUBLES, key=people)
    everyone = len({card.interview_id for card, _ in told})
    return commonest if 3 * people(commonest) >= everyone > 0 else _OTHER_TROUBLE


def _people_by_word(told: Told) -> Counter[str]:
    said: dict[str, set[str]] = defaultdict(set)
    for card, text in told:
        said[card.interview_id] |= subjects_in(text)
    return Counter(word for words in said.values() for word in words)


def _subject(told: Told, people: Counter[str]) -> str | None:
    """The phrase whose words most people used; of two such, the one that says more."""
    uses = Counter(phrase for _, text in told for phrase in _noun_phrases(text))

    def merit(phrase: str) -> tuple[float, int, int]:
        counts = [people[word] for word in subjects_in(phrase)]
        return max(counts) + sum(counts) / 4, uses[phrase], len(phrase.split())

    return max(uses, key=merit, default=None)


def _noun_phrases(text: str) -> Iterator[str]:
    for found in _AFTER_DETERMINER.finditer(text):
        words: list[str] = []
        for word in found[1].split():
            names = subjects_in(word) or (words and word.lower() in FURNITURE)
            if not names or _VERB.fullmatch(word):
                break
            words.append(word)
        if words:
            yield " ".join(words)
