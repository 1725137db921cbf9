"""Questions from a goal's clause, such as "how users choose a plan"."""

import re
from dataclasses import dataclass

from debrief.guided.goals import subjects
from debrief.guided.goals.grammar import (
    AUXILIARY,
    PERSON,
    PREPOSITION,
    TROUBLE,
    WH,
    addressed,
    is_past,
    plain_form,
    present_of,
    without_description,
)
from debrief.guided.goals.question import Context
from debrief.guided.text import any_of, capitalised

_ADVERB = r"(?:\w{3,}(?<!app)(?<!rep)(?<!supp)ly|first|ever|still|last|already|most|now|even|often)"
_ASKING = rf"(?P<wh>{WH}(?: [\w'-]+){{0,5}}?)"
_DIRECT = re.compile(rf"(?:{_ASKING} )??(?P<aux>{AUXILIARY}) (?P<who>{PERSON}) (?P<rest>.+)", re.I)
_EMBEDDED = re.compile(rf"{_ASKING} (?P<who>{PERSON}) (?P<rest>.+)", re.I)
_HABITUAL = any_of(
    rf"currently|today|usually|normally|typically|often|now|every|each|{AUXILIARY}|at (?:work|home)"
    r"|^(?:miss|want|prefer|value|think|feel|care|like|believe|consider)"
)
_SCOPE = re.compile(r"\b(?:(?:while|when|with|on|at|about|of) |(?=during |in ))(?!you\b)(.+)")
_THING = re.compile(
    rf"(?P<thing>.+?) (?:{AUXILIARY}|makes?|helps?|feels?|works?|seems?|looks?|matters?|affects?"
    r"|causes?|meets?|fits?|solves?|reduces?|increases?|improves?|influences?|resonates?|gets?"
    r"|compares?|performs?|lands?|confuses?|leads?|drives?|matches|changes|puts?|builds?|adds?"
    r"|behaves?|address(?:es)?|explains?|shows?|renews?|costs?)\b"
)
_FACET_VERBS = {
    "understanding": r"underst(?:and|ood)|grasp(?:ed)?|interpret(?:ed)?|comprehend|make sense of",
    "trust": r"trust(?:ed)?|believed?",
    "noticing": r"noticed?|see|saw|spot(?:ted)?|read|(?:aware of|know about)|discover(?:ed)?"
    r"|reali[sz]ed?",
    "any": r"liked?|valued?|enjoy(?:ed)?|love|perceived?|react(?:ed)? to|respond(?:ed)? to"
    r"|(?:satisfied|happy|comfortable) with|interested in|care about|want|need",
}
_VERDICT = re.compile(
    r" (?:to be )?(?:too |very )?(?:useful|helpful|clear|easy|confusing|valuable|intuitive|fair"
    r"|hard"
    r"|difficult|expensive|trustworthy|appealing|relevant|annoying|correctly|at all|enough)\b.*"
)
_UNWANTED = any_of(
    r"^(?:don't|do not|never|fail|stop|leave|quit|cancel|ignore|skip|avoid|give up|hesitate|not)"
)
_ABLE = re.compile(r"^(?:be able|able|manage) to ")
_SUCCESS_TERMS = re.compile(r" (?:without|in under|within|on your own|unaided|easily).*")
_EASE = re.compile(
    r"(?:how \w+(?: or \w+)? (?:it is|is it)|(?:is it|(?:whether|if) it is) \w+)"
    r" (?:for .+? )?(?:how )?to (.+)"
)
_REORDERINGS = (
    (re.compile(r"(how|when|where) (is|are) ([\w -]+ \w+ed\b.*)"), r"\1 \2 \3?"),
    (re.compile(r"(how|when|where) ([\w -]+?) (is|are) (\w+ed\b.*)"), r"\1 \3 \2 \4?"),
    (re.compile(r"what (?:does )?(.+) looks? like(.*)"), r"what does \1 look like\2?"),
    (re.compile(r"how (long|much) (?:does )?(.+?) (take|cost)s?\b(.*)"), r"how \1 does \2 \3\4?"),
    (
        re.compile(r"(where|how|when) ((?:the|this|our|an?) [\w -]+?) (would|could|might) (.+)"),
        r"\1 \3 \2 \4?",
    ),
)


@dataclass(frozen=True)
class _Clause:
    wh: str
    auxiliary: str
    predicate: str


def from_clause(text: str, context: Context) -> tuple[str, ...]:
    """Wordings for a question or a "wh" clause. The caller checks that they are fit to say."""
    text = without_description(text[:1].lower() + text[1:])
    clause = _parsed(text)
    if clause is None or _people_are_object(clause):
        return _about_something_else(text, context)
    if _asks_for_trouble(clause):
        scope = _SCOPE.search(clause.predicate)
        return subjects.about_trouble(scope[1] if scope else "", context)
    if clause.wh in ("", "whether", "if"):
        return _opened(clause, context)
    if clause.wh in ("how", "how well") and (wordings := _by_verb(clause.predicate, context)):
        return wordings
    return _inverted(clause, context)


def _parsed(text: str) -> _Clause | None:
    if match := _DIRECT.fullmatch(text):
        wh, auxiliary, rest = match["wh"] or "", match["aux"].lower(), match["rest"]
    elif match := _EMBEDDED.fullmatch(text):
        wh, auxiliary, rest = match["wh"], "", match["rest"]
        if re.match(rf"(?:who|that|{PREPOSITION}) ", rest):
            return None
        if split := re.fullmatch(rf"({_ADVERB} )?({AUXILIARY}) (.+)", rest):
            main_verb = split[2] in ("do", "does", "did") and not split[3].startswith("not ")
            owning = split[2] in ("have", "has", "had") and not re.match(
                r"(?:\w+ly |ever )?(?:\w+(?:ed|en)|lost|done|had|found|made|built|bought|paid)\b",
                split[3],
            )
            if not main_verb and not owning:
                auxiliary, rest = split[2], (split[1] or "") + split[3]
        if not auxiliary and re.match(r"(?:the|a|an|each|s?he|someone|anyone)\b", match["who"]):
            rest = re.sub(rf"^({_ADVERB} )?(\S+)", lambda m: (m[1] or "") + plain_form(m[2]), rest)
    else:
        return None
    auxiliary = plain_form(auxiliary)
    rest = re.sub(r"\b(?:actually|really) ", "", addressed(rest))
    return _Clause(addressed(wh), auxiliary, rest)


def _people_are_object(clause: _Clause) -> bool:
    """As in "what stops users from paying", and unlike "what tools users pay for"."""
    _, *between = clause.wh.split() or [""]
    if not between:
        return False
    if between[0] in ("the", "our") or re.search(rf" (?:{AUXILIARY}|{WH})\b", clause.wh):
        return True
    last = between[-1]
    verbs = (
        r"(?:make|stop|keep|prevent|drive|motivate|lead|cause|trigger|prompt|help|convince|push"
        r"|pull"
        r"|bring|hold|confuse|frustrate|surprise|worrie|get|block|slow|attract|persuade|trip|put"
        r"|delight|annoy|bother|influence|encourage|discourage|give|take|tell)(?:e?s)?"
    )
    return bool(
        re.fullmatch(rf"{verbs}|{PREPOSITION}|made|led|drove|kept|got|held|\w+[^e]ed", last)
    )


def _asks_for_trouble(clause: _Clause) -> bool:
    opening = " ".join(clause.predicate.split()[:4])
    return bool(TROUBLE.search(opening) or TROUBLE.search(clause.wh))


def _by_verb(predicate: str, context: Context) -> tuple[str, ...]:
    for facet, verbs in _FACET_VERBS.items():
        if match := re.fullmatch(
            rf"(?:{_ADVERB} )?(?:{verbs})(?: (?:and|or) \w+)? (.+)", predicate
        ):
            thing = _VERDICT.sub("", match[1])
            if inner := re.fullmatch(
                r"(?:what|how) (.+?) (?:means?|is|are|does|do|works?)\b.*", thing
            ):
                thing = inner[1]
            elif inner := _THING.match(re.sub(r"^(?:that|why|when|where) ", "", thing)):
                thing = inner["thing"]
            return subjects.about_thing(thing, context, facet)
    return ()


def _opened(clause: _Clause, context: Context) -> tuple[str, ...]:
    """An open question in place of one that could be answered yes or no."""
    predicate = re.sub(r"^(?:successfully|easily) ", "", clause.predicate)
    if clause.auxiliary in ("can", "could") or _ABLE.match(predicate):
        doing = _SUCCESS_TERMS.sub("", _ABLE.sub("", predicate))
        if wordings := _by_verb(doing, context):
            return wordings
        if context.after_task:
            return (f"How did it go when you tried to {doing}?",)
        return (f"How would you {doing}?",)
    if clause.auxiliary in ("would", "will", "might") or predicate.startswith("willing to "):
        return (f"What would decide whether you'd {predicate.removeprefix('willing to ')}?",)
    if wordings := _by_verb(predicate, context):
        return wordings
    if opinion := re.fullmatch(r"(?:find|found|think|consider|feel)(?: that)? (the .+)", predicate):
        thing = _VERDICT.sub("", opinion[1])
        return subjects.about_thing(_subject_of(thing), context)
    if choice := re.fullmatch(r"prefer (.+) (?:or|over|to) (.+)", predicate):
        return (f"How do {choice[1]} and {choice[2]} compare for you?",)
    if re.match(r"(?:feel )?(?:confident|sure|certain) ", predicate):
        return (f"How sure or unsure are you {re.sub(r'^(?:feel )?[a-z]+ ', '', predicate)}?",)
    if clause.auxiliary == "have":
        return (f"When, if ever, have you {predicate.removeprefix('ever ')}?",)
    if re.match(r"know (?:how|what|where|when)\b", predicate):
        return (f"How would you work out {predicate.removeprefix('know ')}?",)
    return _inverted(_Clause("to what extent, if at all,", clause.auxiliary, predicate), context)


def _inverted(clause: _Clause, context: Context) -> tuple[str, ...]:
    wh, auxiliary, predicate = clause.wh, clause.auxiliary, clause.predicate
    verb = re.sub(rf"^{_ADVERB} ", "", predicate).split()[0]
    if not auxiliary and is_past(verb):
        if present := present_of(verb):
            return (f"{capitalised(wh)} did you {predicate.replace(verb, present, 1)}?",)
        opener = "whether" if wh.startswith("to what") else wh
        return (f"Could you tell me {opener} you {predicate}?",)
    if wh == "why" and auxiliary in ("", "do", "don't"):
        if auxiliary == "don't" or predicate.startswith("not "):
            return (f"What would it take for you to {predicate.removeprefix('not ')}?",)
        if _UNWANTED.search(predicate) and context.mode != "jtbd_switch":
            return (f"What, if anything, has led you to {predicate}?",)
        return (f"What {'led' if context.past else 'leads'} you to {predicate}?",)
    if auxiliary in ("", "do"):
        once = context.past and not _HABITUAL.search(predicate) and "often" not in wh
        auxiliary = "did" if once else "do"
    if wh == "how" and auxiliary in ("do", "did") and verb not in ("feel", "know", "think"):
        recall = "Thinking of the last time, how" if auxiliary == "do" else "Step by step, how"
        timeless = re.sub(
            r"\b(?:currently|usually|typically|normally) | (?:today|now)$", "", predicate
        )
        return f"How {auxiliary} you {predicate}?", f"{recall} did you {timeless}?"
    return (f"{capitalised(wh)} {auxiliary} you {predicate}?",)


def _about_something_else(text: str, context: Context) -> tuple[str, ...]:
    """The clause's subject is not the participant: "whether the pricing is clear"."""
    wh, _, rest = text.partition(" ")
    if wh in ("what", "which", "where") and TROUBLE.search(rest):
        scope = _SCOPE.search(rest) or re.match(r"(\w+s) (?:confuse|frustrate|cause|are)\b", rest)
        return subjects.about_trouble(_subject_of(scope[1]) if scope else "", context)
    if match := _EASE.fullmatch(text):
        return _opened(_Clause("", "can", addressed(match[1])), context)
    for pattern, template in _REORDERINGS:
        if match := pattern.fullmatch(text):
            return (capitalised(addressed(match.expand(template), as_object=True)),)
    if wh in ("what", "which", "who") and not re.match(r"(?:the|our|this|an?) ", rest):
        rest = addressed(rest, as_object=True)
        hedge = ", if anything," if wh == "what" and re.match(r"\w+ you\b", rest) else ""
        return (f"{capitalised(wh)}{hedge} {rest}?",)
    rest = re.sub(rf"^(?:(?:well|much|clear|easy|useful|important) )?(?:{AUXILIARY} )?", "", rest)
    thing = _VERDICT.sub("", _subject_of(rest))
    return subjects.about_thing(thing, context) if thing != rest else ()


def _subject_of(statement: str) -> str:
    match = _THING.match(statement)
    # In "that work" the last word is no verb.
    if match is None or match["thing"].split()[-1] in ("the", "that", "this", "their", "a"):
        return statement
    return match["thing"]
