"""Finds what a researcher's text asks for, and keeps only questions that are fit to say."""

import re
from collections.abc import Iterator
from functools import lru_cache

from debrief.guided.goals import subjects, themes
from debrief.guided.goals.clauses import from_clause
from debrief.guided.goals.grammar import AUXILIARY, PERSON, PRIVATE, TROUBLE, WH, addressed
from debrief.guided.goals.question import Context, Question
from debrief.guided.text import any_of, capitalised, sentences, straight
from studies.wording import is_leading, is_stacked

MAX_QUESTION_WORDS = 22
MAX_QUESTIONS_PER_GOAL = 3
MAX_QUESTIONS_PER_INSTRUCTION = 6

_PREAMBLE = (
    r"(?:(?:goal|objective|aim|rq ?\d*|g\d+|\d+)[:.)] |[-*•] |(?:first(?! impr| reac| time"
    r"| use)|then|next(?! step)|finally|also|please"
    r"|briefly|gently|and),? |(?:we|i)(?: want| need| would like|'d like| hope| aim) to "
    r"|try to |to "
    r"|(?:the|our) (?:goal|aim) is to |(?:start|begin|open|finish|end|close) by |better )*"
)
_ASKING = (
    r"(?:ask(?:ing)?|learn(?:ing)?|understand|find(?:ing)? out|figure out|discover|explor(?:e|ing)"
    r"|identify|determine|uncover|investigate|probe|dig|discuss|talk|hear|know|cover|focus|clarify"
    r"|establish|gauge|assess|evaluate|examine|capture|gather|collect|surface|map(?: out)?|check"
    r"|get (?:a sense|a feel|an idea|a picture)|tell (?:us|me)|describe|explain|share|trace"
    r"|(?:walk|talk|take) (?:us |me )?through|reconstruct|follow up|elicit)"
)
_MEASURING = (
    r"(?:see|test|validate|verify|confirm|measure|observe|document|find|get|study|compare|quantify"
    r"|review|analy[sz]e|pinpoint|look (?:at|into|for)|improve|increase|reduce|decide|prove|ensure"
    r"|make sure|inform|prioriti[sz]e|benchmark|rank|spot|note|track|define|boost)"
)
_GLUE = (
    rf"(?: (?:and|or) (?:{_ASKING}|{_MEASURING}))?(?: (?:them|{PERSON})(?= about| to|,| {WH}))?"
    r"(?: to (?:describe|explain|recall|share|tell you|talk|walk (?:you )?through))?"
    r"(?: more| deeper| a (?:bit|little))?(?: (?:about|into|on|for|of))?[:,]? "
)
_LEAD_IN = re.compile(rf"{_PREAMBLE}(?:(?:{_ASKING}|{_MEASURING}){_GLUE})?", re.I)
# Slow to compile, and many scripts never need it.
_REQUEST = (
    rf"{_PREAMBLE}(?:{_ASKING}|(?:have|get|let|invite) (?:them|{PERSON})(?: to)? {_ASKING}){_GLUE}"
)
_MANNER = any_of(
    r"^(?:(?:only |just )?one|open|short|neutral|follow.?up|no|as|slowly|more|deeper|it|them)"
    r"|questions?|(?:specific |concrete )?(?:examples|details|specifics)|don't|do not|never"
)
_ASIDE = re.compile(
    r"\s*\([^)]*\)|(?:,? (?:so (?:that|we)|in order to|because|to (?:inform|help us|decide"
    r"|see if|guide)"
    r"|without (?:mention|nam|lead|reveal|prompt|suggest|say|tell)\w+|but (?:do not|don't|never)"
    r"|among|especially|particularly|including|such as|e\.g|i\.e|before (?:we|explaining"
    r"|you explain)"
    r"|ahead of|for (?:the|our) (?:roadmap|q\d))\b|;| [-—–] |—).*",
    re.I,
)
_NEXT_CLAUSE = re.compile(rf",? (?:and|or|then|and then) (?={WH}\b(?! not))|, (?={WH}\b)", re.I)
_CLAIM = re.compile(r"(?:(?:the|our) (?:hypothesis|assumption|belief) )?that ", re.I)
_REFERS_BACK = any_of(r"instead|it|that|them|then|next|there|so|this")
_LABEL = any_of(
    r"debrief|discuss\w*|interview|talk|chat|questions?|conversation|opening|part|section|segment"
    r"|main|discovery|follow.?up|deep dive|context|the problem|experience|feedback|untitled"
)


def without_lead_in(text: str) -> str:
    text = straight(text)
    match = _LEAD_IN.match(text)
    return text[match.end() :] if match else text


def is_about_trouble(goal: str) -> bool:
    return bool(TROUBLE.search(goal))


@lru_cache(maxsize=512)
def from_goal(goal: str, context: Context) -> tuple[Question, ...]:
    """Always at least one question."""
    first, *others = sentences(goal) or [""]
    found = [
        *_questions(without_lead_in(first), context),
        *(question for text in others for question in _requested(text, context)),
    ]
    if not found:
        return (Question(_standing_in(goal, context)),)
    lead, *rest = found[:MAX_QUESTIONS_PER_GOAL]
    spares = themes.on_theme(goal, context) if len(lead.wordings) == 1 else ()
    return Question((*lead.wordings, *spares)), *rest


def _standing_in(goal: str, context: Context) -> tuple[str, ...]:
    """For a goal that defeats the grammar: its theme, the thing that it ends on, or the mode."""
    ending = re.search(r"\b(?:the|our)(?: [\w-]+){1,3}(?=[.?]?$)", goal)
    on_ending = subjects.about_thing(ending[0], context) if ending else ()
    wordings = (*themes.on_theme(goal, context), *filter(_fit, on_ending))
    return (*wordings, *themes.IN_GENERAL[context.mode])


@lru_cache(maxsize=128)
def from_instruction(instruction: str, context: Context) -> tuple[Question, ...]:
    """Only what it says to ask. How to behave, and what to keep quiet about, are passed over."""
    found = [question for text in sentences(instruction) for question in _requested(text, context)]
    return tuple(found[:MAX_QUESTIONS_PER_INSTRUCTION])


def from_title(title: str, context: Context) -> tuple[Question, ...]:
    if _LABEL.search(title):
        return ()
    return tuple(_questions(without_lead_in(title), context))[:1]


def _requested(sentence: str, context: Context) -> Iterator[Question]:
    sentence = straight(sentence)
    match = re.match(_REQUEST, sentence, re.I)
    if match is None:
        if sentence.endswith("?"):
            yield from _questions(sentence, context)
        return
    wanted = sentence[match.end() :]
    if re.match(rf"\W?(?:{WH}|{AUXILIARY})\b", wanted, re.I) or not _MANNER.search(wanted):
        yield from _questions(wanted, context)


def _questions(text: str, context: Context) -> Iterator[Question]:
    text = text.strip("\"“”' ")
    if text.endswith("?") and re.search(r"\byour?\b", text, re.I) and _fit(text):
        yield Question((capitalised(text),))
        return
    text = _uncapitalised(re.sub(r'["“”]', "", _ASIDE.sub("", text)).strip(" .?!"))
    text = re.sub(r"^[\w -]{1,30}: (?=\w+ \w+)", "", text)
    text = re.sub(r",? if any(?:thing|where)?,?| or not\b", "", text)
    text = re.sub(rf"^({WH}) (?:and|or) {WH} ", r"\1 ", text)
    text = re.sub(r"^(?:the )?(?:steps|places|points|moments|areas) (?=where )", "", text)
    if claim := _CLAIM.match(text):
        text = f"whether {text[claim.end() :]}"
    for number, clause in enumerate(_NEXT_CLAUSE.split(text)):
        wordings = tuple(filter(_fit, _worded(clause, context)))
        if wordings:
            dependent = number > 0 and bool(_REFERS_BACK.search(clause))
            yield Question(wordings, dependent, "expectation" if "expect" in clause else None)
        elif number == 0:
            return


def _worded(clause: str, context: Context) -> tuple[str, ...]:
    if " " not in clause and re.fullmatch(WH, clause):
        return ()
    if re.match(rf"(?:{WH}|{AUXILIARY}) ", clause, re.I):
        return from_clause(clause, context)
    if re.match(rf"{PERSON} (?!of |with |in )", clause, re.I):
        return from_clause(f"whether {clause}", context)
    if occasion := re.fullmatch(
        rf"(the (?:last|first|most recent) \w+|a time|the (?:moment|day))(?: when)? {PERSON} (.+)",
        clause,
    ):
        return _told(occasion)
    return themes.named(clause, context) or subjects.about(clause, context)


def _told(occasion: re.Match[str]) -> tuple[str, ...]:
    story = f"{occasion[1]} you {addressed(occasion[2])}"
    return f"Could you take me through {story}?", f"What do you remember about {story}?"


def _uncapitalised(text: str) -> str:
    """Undoes sentence case and Title Case, and leaves names and acronyms alone."""
    long_words = [word for word in text.split() if len(word) > 3]
    count = 0 if all(word[0].isupper() for word in long_words) else 1
    pattern = r"\b[A-Z](?=[a-z']*\b)" if count == 0 else r"^[A-Z](?=[a-z']*\b)"
    return re.sub(pattern, lambda match: match[0].lower(), text)


def _fit(question: str) -> bool:
    return (
        len(question.split()) <= MAX_QUESTION_WORDS
        and not PRIVATE.search(question)
        and not is_leading(question)
        and not is_stacked(question)
    )
