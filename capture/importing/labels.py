"""Finds the names in front of what people said: `Ann: ...`, but not `Note: ...`."""

import re
from collections import Counter
from collections.abc import Sequence

from capture.importing.names import (
    bare,
    could_be_name,
    is_capitalised,
    is_placeholder,
    stated_role,
)

_TURN_MARK = re.compile(r"(?:>>|[-–—•]) ?|\d{1,4}[.)] ")
_LABEL = re.compile(r"(?P<name>[^:：]{1,90}?) ?(?::(?!//|(?<=\d:)\d)|：) ?(?P<words>.*)")
_LABEL_WITHOUT_COLON = re.compile(r"(?P<name>\[[^\]]{1,30}\]|[^–—-]{1,30}(?= [–—-] ))[ –—-]+(.*)")
_SENTENCE_END = re.compile(r"[.?!…。？！؟][\"'”’)\]»]{0,2}$")
_MOSTLY = 0.7
_OFTEN = 0.15


def split_label(text: str) -> tuple[str | None, str]:
    """A label that could be a name and the words after it, or else None and the whole text."""
    unmarked = text[mark.end() :] if (mark := _TURN_MARK.match(text)) else text
    if (found := _LABEL.match(unmarked)) and could_be_name(name := unwrap(found["name"])):
        return name, found["words"]
    if (found := _LABEL_WITHOUT_COLON.match(unmarked)) and _is_role(name := unwrap(found["name"])):
        return name, found[2]
    return None, text


def unwrap(name: str) -> str:
    name = name.strip()
    return name[1:-1].strip() if name[:1] + name[-1:] in ("[]", "()", "<>") else name


def _is_role(name: str) -> bool:
    return len(name) > 1 and is_placeholder(name) and is_capitalised(name)


def speakers_among(labels: Sequence[str | None]) -> set[str]:
    """Takes each cue's or paragraph's label. The fewer have one, the more a label must prove."""
    counts = Counter(filter(None, labels))
    share = counts.total() / max(len(labels), 1)
    roles = {name for name in counts if is_placeholder(name) or stated_role(name)}
    proper = {name for name in counts if is_capitalised(name)}
    recurring = {name for name, count in counts.items() if count > 1}
    if share >= _MOSTLY:
        return roles | proper | recurring | {n for n in counts if len(bare(n).split()) == 1}
    regulars = (roles | recurring) & proper
    if len(regulars) > 1 or (share >= _OFTEN and len(proper) > 1 and regulars):
        return regulars | {name for name in proper if len(regulars) < 2 or " " in name}
    if share >= 2 * _OFTEN and len(proper) > 1:
        return proper
    return regulars if share >= _OFTEN else {name for name in regulars if stated_role(name)}


def turns_run_on(speakers: set[str]) -> bool:
    """Whether unlabelled words belong to the last name. Where only the interviewer is ever
    named, they are the participant's."""
    return any(stated_role(name) != "interviewer" for name in speakers)


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-3:]) is not None


def continues(before: str, text: str) -> bool:
    return not ends_sentence(before) and text[:1].islower()
