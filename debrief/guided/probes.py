"""Chooses a follow-up: on a hook in the participant's own words, else on what they left out."""

import re
from collections.abc import Iterator

from debrief.guided import phrases
from debrief.guided.history import History
from debrief.guided.replies import has_nothing_to_add
from debrief.guided.text import any_of, gist, holds, straight, words
from debrief.guided.topic import Angle, Topic

FULL_ANSWER_WORDS = 28
HEARD_CHARS = 2000
"""How much of the end of a very long answer is searched for a hook."""

_COVERED: dict[Angle, re.Pattern[str]] = {
    "expectation": any_of(
        r"expect\w*|assum\w+|supposed to|should (?:be|have)|(?:thought|figured) .{0,30}(?:would"
        r"|'d|was)"
    ),
    "next_step": any_of(
        r"(?:so|then|and) i (?!was|think|thought)\w+|ended up|in the end|eventually"
    ),
    "consequence": any_of(
        r"(?:which|that|it) (?:meant|means|costs?|made me|put me)|lost|wasted|gave up|missed"
        r"|ended up"
    ),
    "occasion": any_of(
        r"yesterday|last (?:time|night|week|month|year|\w+day)(?!')|this (?:morning|week)|ago"
        r"|the other day|on \w{3,6}day|one time"
    ),
    "example": any_of(r"for (?:example|instance)|such as|like when|yesterday|last \w+|ago"),
    "whereabouts": any_of(r"expect\w*|assum\w+|should (?:be|have been)|i (?:looked|checked)"),
    "reason": any_of(r"because|'?cause|since|the reason|so that|that's why|due to"),
    "benefit": any_of(r"so (?:that )?(?:i|we) (?:could|can)|would (?:let|save|help|mean)"),
    "workaround": any_of(r"work ?around|instead|by hand|manually|ended up|get around"),
    "alternatives": any_of(r"(?:also|we|i) (?:looked at|considered|compared|trialled|shortlisted)"),
    "frequency": any_of(
        r"(?:every|each|once a|twice a|times a) (?:\w*day|week|month|year|morning)|daily|weekly"
        r"|monthly"
    ),
}
_JUDGEMENT = re.compile(
    r"(?<!\bthe )(?<!\ba )(?<!\ban )"
    r"\b(?P<negation>(?:not|\w+n't) (?:\w+ )??)?(?:(?:very|that|so|too|really) )?(?P<word>"
    r"confusing|annoying|frustrating|weird|odd|strange|clunky|awkward|fiddly|tricky|difficult|messy"
    r"|painful|tedious|overwhelming|stressful|sketchy|dodgy|sneaky|suspicious|misleading|unclear"
    r"|vague|complicated|cluttered|slow|expensive|pricey|risky|useless|pointless|unreliable|creepy"
    r"|terrible|awful|irritating|chaotic|exhausting|scary|hard(?! to| of| drive| copy)|easy(?! to)"
    r"|clear|obvious|intuitive|straightforward|simple|smooth|useful|helpful|handy|interesting"
    r"|convenient|reassuring|trustworthy|gimmicky|a (?:pain|nightmare|hassle|mess|struggle))\b",
    re.I,
)
_FEELING = re.compile(
    r"\b(?:i was|i'm|i got|i felt|i feel|made me|makes me) (?:a bit |a little |really |so "
    r"|pretty )?"
    r"(?P<word>confused|annoyed|frustrated|worried|nervous|anxious|unsure|uneasy|stuck|lost"
    r"|disappointed|embarrassed|overwhelmed|sceptical|skeptical|suspicious|relieved)\b",
    re.I,
)
_CLAUSE = r"(?: (?!(?:and|but|because|so|which|when|since|as|though|if)\b)[\w'-]+){1,9}"
_CLAUSE_END = r"(?=\s*(?:[,.;!?]|$)| (?:and|but|because|so|which|when|since|as|though|if)\b)"
_DETOUR = re.compile(
    rf"\b(?:i|we) (?:just )?((?:ended up|had to|resorted to){_CLAUSE}){_CLAUSE_END}", re.I
)
_NEARLY = re.compile(
    rf"\bi ((?:nearly|almost) (?:gave up|left|quit|stopped)(?:{_CLAUSE})?){_CLAUSE_END}", re.I
)
_PERSON = any_of(
    r"(?:my|our) (?:boss|manager|colleagues?|co-?workers?|partner|wife|husband|accountant|doctor"
    r"|sister|brother|daughter|son|mum|mom|dad|friends?|assistant|clients?|director|landlord)(?!')"
)
_TOOL = any_of(
    r"(?:a|my|our) (?:shared |paper |big )?(?:spreadsheet|notebook|whiteboard|checklist|script"
    r"|template|group chat|diary|calendar)|sticky notes|excel|whatsapp|google (?:sheets|docs)"
)
_SURPRISE = any_of(
    r"surpris\w+|(?:didn't|wasn't|hadn't|not|never) expect\w*|unexpected|out of nowhere"
)
_EXPECTATION = any_of(r"i (?:expected|assumed|was expecting|thought (?:it|there)(?: would|'d))")
_WISH = any_of(
    r"i wish(?! i knew)|if only|i'd (?:love|like|want|prefer)|would be (?:nice|great|better|good)"
)
_HABIT = any_of(r"usually|normally|typically|generally|sometimes|often|always|every time|tend to")
_TROUBLE = any_of(
    r"breaks?|fails?|crash(?:es)?|goes wrong|(?:gets?|go(?:es)?) (?:lost|missing)|forgets?|loses?"
    r"|(?:doesn't|don't|never) (?:work|sync|match|show up|arrive)|runs? out"
)
_VERDICT = any_of(
    r"yes|yeah|no|nope|not really|probably|maybe|definitely|fine|good|okay|ok|alright|great|bad"
    r"|depends|a lot|mostly|not much|like it|liked it|love it|hate it"
)
_PAST = any_of(r"was\S*|were\S*|seemed|felt|looked|got|found|did\S*")
_YOUR = {"i": "you", "me": "you", "we": "you", "us": "you", "my": "your", "our": "your"}
_YOUR |= {"myself": "yourself", "ourselves": "yourselves", "mine": "yours", "i'd": "you'd"}
_YOUR |= {"i'm": "you're", "i've": "you've"}


def covers(answer: str, angle: Angle) -> bool:
    pattern = _COVERED.get(angle)
    return bool(pattern and pattern.search(straight(answer)))


def follow_up(topic: Topic, history: History) -> str | None:
    """None when the answer is full, or when asking again would only tire them."""
    thread = history.thread
    answers = [turn.answer for turn in thread if turn.reply == "answer"]
    answer = straight(thread[-1].answer)[-HEARD_CHARS:]
    asked = " ".join(turn.line.text for turn in thread)
    told = " ".join(answers)
    for wordings in _on_hooks(answer, asked, topic, history):
        if not any(holds(asked, text) for text in wordings) and (text := history.unsaid(wordings)):
            return text
    if len(words(told)) >= FULL_ANSWER_WORDS or (len(answers) > 1 and _enough(answers, topic)):
        return None
    if not topic.angles or has_nothing_to_add(answer):
        return None
    for angle in _missing(answer, topic):
        wordings = phrases.FOLLOW_UPS[angle]
        if covers(told, angle) or any(holds(asked, text) for text in wordings):
            continue
        if text := history.unsaid(wordings):
            return text
    return None


def _enough(answers: list[str], topic: Topic) -> bool:
    """A second stock follow-up is for an observed moment, and for someone who is responding."""
    return topic.move != "moment" or not gist(answers[-1])


def _missing(answer: str, topic: Topic) -> tuple[Angle, ...]:
    if topic.move != "moment" and len(words(answer)) <= 6 and _VERDICT.search(answer):
        return ("reason", *topic.angles)
    return topic.angles


def _on_hooks(answer: str, asked: str, topic: Topic, history: History) -> Iterator[tuple[str, ...]]:
    """Follow-ups that the answer itself invites, the most revealing first."""

    made = "made" if topic.moments or _PAST.search(answer) else "makes"

    def echo(templates: tuple[str, ...], phrase: str) -> tuple[str, ...]:
        if history.times_said(phrase):
            return ()
        filled = [template.format(words=phrase, made=made) for template in templates]
        used = [history.times_said(template.split("{")[0]) for template in templates]
        return tuple(text for _, text in sorted(zip(used, filled, strict=True), key=lambda p: p[0]))

    full = len(words(answer)) >= FULL_ANSWER_WORDS
    explained = covers(answer, "reason")
    if match := _NEARLY.search(answer):
        yield echo(phrases.ON_NEARLY, _to_you(match[1]))
    if match := _DETOUR.search(answer):
        yield echo(phrases.ON_DETOUR, _to_you(match[1]))
    if _SURPRISE.search(answer) and not _EXPECTATION.search(answer) and "expect" not in asked:
        yield phrases.ON_SURPRISE
    if _WISH.search(answer) and not explained and not covers(answer, "benefit"):
        yield phrases.FOLLOW_UPS["benefit"]
    if not explained and (match := _FEELING.search(answer)):
        yield echo(phrases.ON_FEELING, match["word"].lower())
    if not explained and (match := _unexplained_judgement(answer)):
        negated = match["negation"]
        templates = phrases.ON_NEGATED_JUDGEMENT if negated else phrases.ON_JUDGEMENT
        phrase = (match[0] if negated else match["word"]).lower()
        yield echo(templates[:2] if " " in phrase else templates, phrase)
    if "occasion" in topic.angles or "example" in topic.angles:
        if _TROUBLE.search(answer) and not covers(answer, "workaround"):
            yield phrases.FOLLOW_UPS["workaround"]
        if _HABIT.search(answer) and not covers(answer, "occasion") and "last time" not in asked:
            yield phrases.FOLLOW_UPS["occasion"]
    if full:
        return
    if _EXPECTATION.search(answer) and not explained:
        yield phrases.ON_EXPECTATION
    if len(history.thread) == 1 and (match := _TOOL.search(answer)):
        yield echo(phrases.ON_TOOL, _to_you(match[0]))
    if len(history.thread) == 1 and (match := _PERSON.search(answer)):
        yield echo(phrases.ON_PERSON, _to_you(match[0]))


def _unexplained_judgement(answer: str) -> re.Match[str] | None:
    """A verdict that much is said after has usually been explained."""
    matches = list(_JUDGEMENT.finditer(answer))
    return next((match for match in matches if len(words(answer[match.end() :])) <= 6), None)


def _to_you(phrase: str) -> str:
    shifted = " ".join(_YOUR.get(word.lower(), word) for word in phrase.split())
    return re.sub(r"^A ", "a ", shifted.replace("you was", "you were").replace("you am", "you are"))
