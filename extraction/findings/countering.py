"""Whether a word of praise speaks against a finding."""

import re
from collections.abc import Sequence

from extraction.findings.context import Item
from extraction.findings.likeness import words_of

SAME_SUBJECT = 0.6
SAME_SUBJECT_BY_NAME = 0.4
"""Enough when the two also have a word in common."""

_QUALIFIED = re.compile(
    r"\b(?:once|after|eventually|finally|in the end|at last|apart from|except|other than"
    r"|alla fine|finalmente|dopo|una volta|al final|después|una vez|enfin|finalement|après"
    r"|une fois|endlich|schließlich|nachdem|sobald|depois|uma vez|eindelijk|nadat)\b",
    re.IGNORECASE,
)
"""To be fine once something is over is to have had the trouble."""


def counters(praise: Item, evidence: Sequence[Item]) -> bool:
    """Only plain praise, of the very thing, from someone who did not meet the problem."""
    interview = praise.card.interview_id
    if _QUALIFIED.search(praise.traits.text) or not (words := words_of(praise.traits)):
        return False
    return all(item.card.interview_id != interview for item in evidence) and any(
        float(praise.meaning @ item.meaning)
        >= (SAME_SUBJECT_BY_NAME if words & words_of(item.traits) else SAME_SUBJECT)
        for item in evidence
    )
