"""Questions about a thing that a goal names, such as "pricing clarity"."""

import re

from debrief.guided.goals.grammar import AUXILIARY, PERSON, PRIVATE, WH, addressed
from debrief.guided.goals.question import Context
from debrief.guided.text import any_of
from studies.script import ResearchMode

MAX_SUBJECT_WORDS = 8

_ABOUT: dict[ResearchMode, tuple[str, ...]] = {
    "usability_debrief": (
        "What did you make of {}?",
        "What stood out to you, if anything, about {}?",
    ),
    "concept_reaction": ("What do you make of {}?", "What comes to mind when you think about {}?"),
    "discovery": ("What has your experience been with {}?", "What can you tell me about {}?"),
    "jtbd_switch": (
        "What part, if any, did {} play in your decision?",
        "What has your experience been with {}?",
    ),
}
_ABOUT_DOING = ("How did it go when you were {}?", "What was {} like for you?")
_ABOUT_THEIRS = ("Could you tell me about {}?", "How would you describe {}?")
_TROUBLE_THEN = (
    "Where{else}, if anywhere, did you get held up {during}?",
    "What, if anything, took more thought than you expected {during}?",
)
_TROUBLE_NOW = (
    "What, if anything, gets in your way {during}?",
    "What takes the most effort {during}?",
)
FACETS = {
    "understanding": ("How would you explain {} in your own words?",),
    "trust": ("How much, if at all, do you trust {}?",),
    "noticing": ("What, if anything, did you notice about {}?",),
    "expectation": ("What did you expect from {}?",),
    "impression": ("What was your first impression of {}?",),
    "reason": ("What was behind {}?",),
}
_FACET_NAMES = {
    "trouble": r"pain ?points?|friction(?: points?)?|problems?|barriers?|obstacles?|blockers?"
    r"|frustrations?|challenges?|(?:usability )?issues?|confusion|difficult(?:y|ies)|struggles?"
    r"|stress|hesitations?|drop.?offs?|abandonment",
    "understanding": r"understanding|comprehension|mental models?|clarity|interpretation",
    "trust": r"trust|confidence|credibility|trustworthiness",
    "noticing": r"discoverability|findability|visibility|awareness",
    "expectation": r"expectations?",
    "impression": r"(?:first|initial) (?:impressions?|reactions?)",
    "reason": r"reasons?|motivations?|drivers|triggers?",
    "any": r"usability|ease(?: of use)?|perceptions?|attitudes?|opinions?|thoughts|feelings|views"
    r"|reactions?|feedback|satisfaction|appeal|usefulness|value|experiences?|impressions?|quality"
    r"|effectiveness|sentiment|interest|role(?= of)|importance|impact|sensitivity|use(?= of)"
    r"|rates?",
}
_LINK = r"in|with|during|around|to|towards?|of|on|about|for|behind|when|while|regarding"
_PADDING = re.compile(
    rf"^(?:(?:{PERSON}(?:'s|')|user|customer|the|their|your|any|main|key|top|biggest|overall"
    rf"|general"
    r"|common|perceived|potential|specific|emotional|sources? of|levels? of|moments? of"
    r"|points of) )+",
    re.I,
)
_LOADED = any_of(r"(?:confusing|broken|hidden|poor|bad|unclear|improved|better|redesigned) ")
_THEIRS = any_of(
    r"habits?|routines?|workflows?|role|responsibilities|background|needs|goals|priorities|setup"
    r"|day|week|current \w+|preferences|plans for|job|team|history|journey|practices"
)
_ACTIVITY = re.compile(
    r"\w{2,}ing (?:a|an|the|your|up|in|out|for|to|with|from|\w+[^s]s\b)|\w+ing \w+ (?:for|to"
    r"|with)\b"
)
_NOT_A_NAME = re.compile(
    r"\w+ed (?:the|an?|your)\b|\b(?:the|an?|of|to|and)$|\b(?:no|every|some)(?:body|one)\b"
    r"|[^\w\s',&/-]"
)
_DETERMINED = re.compile(r"(?:the|a|an|your|this|that|these|each|other|it)\b|[A-Z][a-z]")
_UNCOUNTED = re.compile(
    r"(?:[^s]s|ing|tion|ment|ity|acy|ance|ware|work|support|travel|care|access)$"
)


def about(phrase: str, context: Context) -> tuple[str, ...]:
    """Wordings for a noun phrase, or none if it is not one that can be said to a participant."""
    facet, thing = _split(phrase)
    if facet == "trouble":
        return about_trouble(thing, context)
    return about_thing(thing, context, facet)


def about_thing(thing: str, context: Context, facet: str = "any") -> tuple[str, ...]:
    subject = spoken(thing, context)
    if subject is None:
        return ()
    doing = _ACTIVITY.match(subject) or (facet == "reason" and re.match(r"\w+ing\b", thing))
    if facet == "reason":
        subject = subject.removeprefix("the ") if doing else subject
        templates = ("What were your reasons for {}?",) if doing else _ABOUT[context.mode]
    elif doing:
        templates = _ABOUT_DOING if context.after_task else _ABOUT["discovery"]
    elif facet == "any" and subject.startswith("your "):
        templates = _ABOUT_THEIRS
    else:
        templates = (*FACETS.get(facet, ()), *_ABOUT[context.mode])
    return tuple(template.format(subject) for template in templates)


def about_trouble(scope: str, context: Context) -> tuple[str, ...]:
    """Asks about difficulty without assuming that there was any."""
    subject = spoken(re.sub(r"^(?:during|in) ", "", scope), context)
    if subject is None:
        during = "along the way" if context.past else "with this"
    elif scope.startswith(("during ", "in ")) and not _ACTIVITY.match(subject):
        during = f"{scope.split()[0]} {subject}"
    else:
        during = f"{'while' if _ACTIVITY.match(subject) else 'with'} {subject}"
    blanks = {"else": " else" if context.after_moments else "", "during": during}
    return tuple(
        text.format_map(blanks) for text in (_TROUBLE_THEN if context.past else _TROUBLE_NOW)
    )


def spoken(thing: str, context: Context) -> str | None:
    """The thing as it is named in a question, with the article that it needs."""
    thing = _LOADED.sub("", addressed(thing, as_object=True)).strip()
    if not 0 < len(thing.split()) <= MAX_SUBJECT_WORDS or PRIVATE.search(thing):
        return None
    if re.search(rf"\b(?:{AUXILIARY}|{WH}|you|too|not)\b|^(?:to\b|the$)", thing):
        return None
    if _NOT_A_NAME.search(thing):
        return None
    if _DETERMINED.match(thing) or _ACTIVITY.match(thing):
        return thing
    if _THEIRS.search(thing):
        return f"your {thing}"
    general = context.mode in ("discovery", "jtbd_switch")
    head = re.split(r" (?:of|for|in|on|with|at) ", thing)[0]
    return thing if general and _UNCOUNTED.search(head) else f"the {thing}"


def _split(phrase: str) -> tuple[str, str]:
    """Parts "trust in the export" and "pricing clarity" into what is measured, and of what."""
    bare = _PADDING.sub("", phrase)
    for facet, names in _FACET_NAMES.items():
        measured = rf"(?:{names})(?:(?:,| and| or)(?: \w+){{1,2}}?)*"
        if match := re.fullmatch(
            rf"{measured}(?: {PERSON} \w+)?(?: (?:{_LINK}) (.+))?", bare, re.I
        ):
            return facet, match[1] or ""
    for facet, names in _FACET_NAMES.items():
        if match := re.fullmatch(rf"(.+?) (?:{names})(?: and \w+)?", bare, re.I):
            return facet, match[1]
    return "any", phrase
