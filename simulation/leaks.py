"""Spots action labels that say what a control means, and not just what can be pressed.

These are patterns, so they miss some leaks and suspect some honest labels. Nothing is refused.
"""

import re
from collections.abc import Iterator, Sequence

from simulation.actions import Action

_NAMES_A_DESTINATION = re.compile(
    r"^(walk|move|run|jump|fly|drive|teleport|head|travel) to(wards?)? (?!(the )?(left|right)\b)\w"
)
_JUDGES = re.compile(
    r"\b(correct|wrong|winning|losing|hidden|secret|optimal|best move|right answer|solution|trap"
    r"|decoy|treasure|leads to|unlocks|contains the|will (win|fail|lose|kill))\b"
)
_CHESS_OUTCOME = re.compile(r"\b[KQRBNa-h][a-h1-8]?x[a-h][1-8]|\b[KQRBN]?[a-h][1-8][+#]")


def leak_warnings(actions: Sequence[Action]) -> Iterator[str]:
    """Hints are left out: they are for the resolver alone, and may say anything."""
    for action in actions:
        options = [o for each in action.parameters.properties.values() for o in each.enum or ()]
        for label in (action.name.replace("_", " "), action.description, *options):
            if reason := _leak_in(label):
                yield (
                    f"The action {action.name} may leak hidden state: {label!r} {reason}. "
                    "A label should name what can be pressed, never what it means."
                )
                break


def _leak_in(label: str) -> str | None:
    if _CHESS_OUTCOME.search(label):
        return "gives the outcome of a move"
    if _NAMES_A_DESTINATION.search(label.lower()):
        return "names a destination, not a direction"
    if _JUDGES.search(label.lower()):
        return "says what the participant has yet to find out"
    return None
