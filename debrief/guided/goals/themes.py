"""Stock questions for goals written in the trade's jargon, which cannot be said as they stand."""

import re

from debrief.guided.goals import subjects
from debrief.guided.goals.grammar import TROUBLE
from debrief.guided.goals.question import Context
from debrief.guided.text import any_of
from studies.script import ResearchMode

_THEMES: tuple[tuple[re.Pattern[str], tuple[str, ...]], ...] = (
    (
        any_of(r"willing\w* to pay|price sensitivity|moneti[sz]\w+|wtp"),
        (
            "What, if anything, do you pay for this kind of thing today?",
            "How do you decide whether something like this is worth paying for?",
        ),
    ),
    (
        any_of(r"churn\w*|retention"),
        (
            "What, if anything, has made you think about no longer using it?",
            "What decides whether you keep using something like this?",
        ),
    ),
    (
        any_of(r"abandon\w*|drop(?:s|ped)?.?(?:offs?|outs?)|bounce\w*|funnel"),
        (
            "At what point, if any, did you think about stopping?",
            "What decided whether you carried on?",
        ),
    ),
    (
        any_of(r"conver(?:t|sion)\w*|upsell\w*|adoption|activation|purchase intent"),
        (
            "What would decide whether you went ahead with it?",
            "What would you want to know before going ahead?",
        ),
    ),
    (
        any_of(r"competit\w+|alternatives"),
        (
            "What else, if anything, have you used or considered for this?",
            "What other options do you know of?",
        ),
    ),
    (
        any_of(r"work.?arounds?"),
        (
            "What do you do when the usual way doesn't work?",
            "What tricks of your own, if any, have you come up with?",
        ),
    ),
    (
        any_of(r"(?:decision|buying|selection|purchase|evaluation) (?:criteria|factors|drivers)"),
        ("What mattered most when you were choosing?", "How did you weigh up the options?"),
    ),
    (
        any_of(r"stakeholders?|decision.makers?|buying committee"),
        ("Who else, if anyone, has a say in this?", "Who did you talk to about it?"),
    ),
    (
        any_of(r"unmet needs?|feature (?:gaps|requests)|missing features|roadmap|opportunities"),
        (
            "What, if anything, have you wanted to do and not been able to?",
            "When did you last have to go elsewhere to get something done?",
        ),
    ),
    (
        any_of(r"jtbd|jobs?.to.be.done|desired outcomes?|success criteria"),
        (
            "What are you ultimately trying to get done?",
            "What does a good result look like for you?",
        ),
    ),
    (
        any_of(r"value prop\w*|positioning|market fit|perceived value|aha"),
        ("What, if anything, does it offer someone like you?", "Who would you say it's for?"),
    ),
    (
        any_of(
            r"(?:switching|purchase|buying) triggers?|trigger events?|push and pull|four forces"
        ),
        ("What happened that made you start looking?", "Why did it happen then, and not sooner?"),
    ),
    (
        any_of(r"frequency of use|usage frequency"),
        ("How often do you use it?", "When did you last use it?"),
    ),
    (
        any_of(r"information architecture|wayfinding"),
        ("How did you find your way around?", "How did you decide where to look?"),
    ),
    (
        any_of(r"time on task"),
        ("How did the time it took compare with what you expected?", "Which part took longest?"),
    ),
    (
        any_of(r"anxiet(?:y|ies)|objections"),
        ("What concerns, if any, did you have?", "What, if anything, gave you pause?"),
    ),
    (
        any_of(r"nps|overall (?:satisfaction|experience|impressions?)|^satisfaction"),
        ("How has it been for you overall?", "What would you tell a friend about it?"),
    ),
    (
        any_of(r"^(?:first|initial) (?:impressions?|reactions?)(?! of| to)"),
        ("What was your first impression?", "What did you notice first?"),
    ),
    (
        any_of(r"personas?|demographics|segments?|^background"),
        (
            "Could you tell me a little about yourself?",
            "What does a typical day look like for you?",
        ),
    ),
)
IN_GENERAL: dict[ResearchMode, tuple[str, ...]] = {
    "usability_debrief": (
        "What stood out to you most while you were using it?",
        "How did it compare with what you expected?",
        "What mattered most to you as you went along?",
    ),
    "discovery": (
        "What matters most to you in all this?",
        "What, if anything, has changed about this for you lately?",
        "What would someone watching you do this notice?",
    ),
    "jtbd_switch": (
        "What mattered most to you in that decision?",
        "What were you hoping would be different?",
        "What do you remember best about that time?",
    ),
    "concept_reaction": (
        "Which part of it, if any, matters most to you?",
        "How does it compare with what you have now?",
        "Who do you think it's meant for?",
    ),
}


def named(phrase: str, context: Context) -> tuple[str, ...]:
    """The stock questions for any jargon in the phrase, tied to its subject if it names one."""
    for pattern, wordings in _THEMES:
        if match := pattern.search(phrase):
            scope = re.fullmatch(r" (?:around|about|in|for|with) (.+)", phrase[match.end() :])
            if scope and (subject := subjects.spoken(scope[1], context)):
                return tuple(f"Think about {subject}. {text}" for text in wordings)
            return wordings
    return ()


def on_theme(goal: str, context: Context) -> tuple[str, ...]:
    if wordings := named(goal, context):
        return wordings
    return subjects.about_trouble("", context) if TROUBLE.search(goal) else ()
