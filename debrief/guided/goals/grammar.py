"""Just enough English grammar to say of "you" what a goal says of "users"."""

import re

from debrief.guided.text import any_of, vocabulary

WH = r"(?:what|why|how|where|when|which|who|whether|if)"
AUXILIARY = (
    r"(?:is|are|was|were|do|does|did|has|have|had|can|cannot|could|will|would|should|might|must"
    r"|(?:is|are|was|were|do|does|did|have|ca|could|wo|would)n't)"
)
PREPOSITION = r"(?:in|on|at|of|for|with|from|to|about|around|during|while|when|after|before|by)"

_ROLES = (
    r"(?:user|customer|participant|shopper|visitor|buyer|subscriber|member|client|admin|owner"
    r"|administrator|manager|developer|engineer|designer|patient|student|teacher|parent|nurse"
    r"|doctor"
    r"|employee|freelancer|founder|travell?er|driver|rider|seller|guest|host|reader|player|learner"
    r"|respondent|interviewee|applicant|candidate|tenant|renter|landlord|recruiter|marketer|analyst"
    r"|accountant|researcher|prospect|consumer|caregiver|commuter|donor|volunteer|newcomer|trialist"
    r"|tester|operator|resident|merchant|creator|listener|viewer|worker|farmer|runner|cook|rep)"
)
_QUALIFIER = (
    r"(?:the|a|an|our|most|some|each|new|existing|current|former|trial|free|paid|paying|power|small"
    r"|returning|churned|lapsed|potential|prospective|target|enterprise|mobile|novice|experienced"
    r"|busy|older|younger|business|team|project|product|account|store|shop|sales|finance|support"
    r"|hiring|remote|home|real|typical|frequent|\w+-\w+)"
)
_PLURAL = (
    rf"(?:{_ROLES}s|people|teams|firms|businesses|families|households"
    rf"|staff|folks|\w{{3,}}(?:ists|ians))"
)
_WHO = (
    rf"(?:(?:{_QUALIFIER} ){{0,3}}{_PLURAL}"
    rf"|(?:the|a|an|each|our) (?:{_QUALIFIER} ){{0,2}}(?:{_ROLES}|person)"
    rf"(?= {AUXILIARY}\b| \w+(?:s|ed|ly)\b| (?:first|thought|felt|found|chose|made|to|from)\b|'|$))"
)
PERSON = rf"(?:{_WHO}|they|he or she|s?he|someone|anyone|you)"

_IRREGULAR = dict(
    pair.split(":")
    for pair in vocabulary("""
        began:begin bought:buy brought:bring built:build came:come chose:choose dealt:deal did:do
        felt:feel forgot:forget found:find gave:give got:get had:have heard:hear kept:keep knew:know
        left:leave lost:lose made:make meant:mean met:meet paid:pay ran:run said:say saw:see
        sent:send sold:sell spent:spend spoke:speak thought:think told:tell took:take went:go
        understood:understand wrote:write tried:try stopped:stop cancelled:cancel planned:plan
    """)
)
_REGULAR = vocabulary("""
    ask cancel compare consider decide discover evaluate expect experience handle hope interpret
    learn like look manage miss move navigate need notice pick react search select sign solve start
    switch talk upgrade use want work
""")
TROUBLE = any_of(
    r"hesitat\w+|fail\w*|struggl\w+|stuck|confus\w+|friction|frustrat\w+|pain ?points?|trouble"
    r"|problems?|difficult\w*|obstacles?|barriers?|blockers?|stumbl\w+|(?:gets?|got) lost|errors"
    r"|mistakes|slows? \w* ?down|usability issues?|go(?:es)? wrong|challenges?|trips? \w* ?up"
)
PRIVATE = any_of(
    r"we|(?-i:us)|our|users|participants?|hypothes\w+|churn\w*|conversions?|convert(?! \w)"
    r"|retention|funnel|kpis?|nps|metrics?|a/b|variants?|roadmap|personas?|upsell\w*|revenue|mvp"
    r"|moneti[sz]\w+|drop(?:s|ped)?.?(?:offs?|outs?)|activation|engagement|jtbd|jobs?.to.be.done|ux"
    r"|mental models?|value prop\w*|stakeholders?|competitors?|abandon\w*|usability|pain points?"
    r"|friction|cohorts?|segments?|insights?|adoption|market fit|secret\w*|confidential|internal"
    r"|unreleased|unannounced|q[1-4]|bounce\w*|aha|cta|time on task|(?:success|completion) rates?"
    r"|information architecture"
)
"""Words of the research team's that would puzzle a participant or give the game away."""


_THINGS = (
    r"(?:filter|order|error|reminder|banner|number|offer|folder|header|answer|transfer|server)s"
)
_AGENTS = rf"(?:{_PLURAL}|(?!{_THINGS})\w{{3,}}[eo]rs(?! (?:is|are|were|get)\b))"
_DESCRIBED_PEOPLE = re.compile(
    rf"^((?:how(?: often| much)?|why|where|when|whether|if) (?:{AUXILIARY} )?|{AUXILIARY} )"
    rf"(?:(?!(?:much|many|often|long|well|it|the|{AUXILIARY})\b)\w*[^\Ws] ){{1,2}}{_AGENTS}\b"
)


def without_description(clause: str) -> str:
    """Says "how do people" for "how do clinic receptionists"."""
    clause = re.sub(rf"\b(for|to) \w+ {_ROLES}s$", r"\1 people", clause)
    return _DESCRIBED_PEOPLE.sub(r"\1people", clause)


def is_past(verb: str) -> bool:
    return verb in _IRREGULAR or (verb.endswith("ed") and not verb.endswith("eed"))


def present_of(past: str) -> str | None:
    """None for a verb that is not listed, since spelling cannot tell "hoped" from "looked"."""
    regular = (stem for stem in (past[:-1], past[:-2]) if stem in _REGULAR)
    return _IRREGULAR.get(past) or next(regular, None)


def plain_form(verb: str) -> str:
    """The form of a third-person verb that goes with "you"."""
    if irregular := {"is": "are", "was": "were", "has": "have", "doesn't": "don't"}.get(verb):
        return irregular
    if re.search(r"(?:ss|sh|ch|x|o)es$", verb):
        return verb[:-2]
    return re.sub(r"(?<=[^su])s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))


def addressed(text: str, *, as_object: bool = False) -> str:
    """Says "you" for "they". With `as_object`, also for "them" and the first people named."""
    if as_object:
        text = re.sub(rf"\b{_WHO}(?:'s|')(?= )", "your", text, count=1, flags=re.I)
        if not re.search(r"\b(?:you|your|them|they|their)\b", text):
            text = re.sub(rf"\b{_WHO}\b", "you", text, count=1, flags=re.I)
        text = re.sub(r"\bthem\b", "you", text)
    for pattern, yours in (
        (r"(?<=\bto )them|(?<=\bfor )them|they|(?:the )?(?:users|participants?)(?!')", "you"),
        (r"their|his or her", "your"),
        (r"themselves", "yourself"),
        (r"theirs", "yours"),
        (r"our", "the"),
    ):
        text = re.sub(rf"\b(?:{pattern})\b", yours, text, flags=re.I)
    return text
