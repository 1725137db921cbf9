"""The ways in which a thing can trouble someone, told by their wording."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Trouble:
    kind: str
    """People who meet one problem tend to have one kind of trouble with it."""
    title: str
    sign: re.Pattern[str]
    headlines: tuple[str, ...] = ()
    """How headlines begin that already say it, and often say more."""


def _sign(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


TROUBLES = (
    Trouble(
        "surprise",
        "Surprised by {}",
        _sign(
            r"surpris|unexpected|\w+(?:n't| not) expect|I (?:thought|assumed)|shock|sneak|sudden"
            r"|whoa|c[oa]mes? from|out of nowhere|only (?:\w+ ){0,3}now|earlier|up ?front|sooner"
            r"|(?:at|until|on) the (?:very )?(?:end|last)|why (?:did|has)|(?:than|there) before"
            # To learn of something too late, or to ask to be told in time.
            r"|did(?:n't| not) reali[sz]e|first I(?:'ve| have)? heard|no(?:body| one) mention"
            r"|until now|tricked|warned|I(?:'d| had) known|has changed"
            r"|(?:should|wish|would)\b[^.?]{0,80}"
            r"(?:in advance|beforehand|from the start|on the first (?:page|screen|step))"
            r"|solo (?:adesso|ora)\b|s[oó]lo ahora|só agora|erst jetzt"
            r"|non sapevo che|no sabía que|não sabia que"
            r"|non mi aspettav|no (?:me )?(?:lo )?esperaba|não esperava|m'attendais pas|überrasch"
        ),
    ),
    Trouble(
        "search",
        "Could not find {}",
        _sign(
            r"where\b(?! .*c[oa]mes? from)|\w+(?:n't|not|to) (?:find|see|locate|spot)\b"
            r"|(?:look|hunt|search)ing for|hidden|buried|tucked|nowhere|is there (?:an?|no)\b"
            r"|there(?:'s| is) no\b|(?:dove|dónde|onde|où|wo)\b[^.?]{0,80}\?|finde .{0,60}nicht"
            r"|(?:non|no|não|ne) (?:l[oae] )?(?:trov[oa]|encuentro|encontro|trouve)\b"
        ),
        ("Could not find",),
    ),
    Trouble(
        "search",
        "Could not tell how to use {}",
        _sign(r"how (?:do|can|am) I\b|(?:out|idea|know|sure) how to\b|come (?:faccio|si fa)"),
        ("Could not tell how to", "Unsure how to", "Could not work out how to"),
    ),
    Trouble(
        "doubt",
        "Could not make sense of {}",
        _sign(
            r"understand|means?\b|unclear|(?:no|any) sense|explain"
            r"|(?:no idea|\w+n't (?:know|tell|sure)|not sure) (?:wh(?!ere)|if|how(?! to))"
            r"|non (?:capisco|so cosa)|no entiendo|não entendo|comprends pas|verstehe .{0,60}nicht"
        ),
        ("Did not understand",),
    ),
    Trouble(
        "failure",
        "Could not get {} to work",
        _sign(
            r"\w+(?:n't| not) (?:work(?! out)|respond|load)|broken|crash|fr[oe]+z|nothing happen"
            r"|non funziona|n[oã]o? funciona|(?:marche|fonctionne) pas|funktioniert nicht"
        ),
    ),
    Trouble("wait", "Had to wait for {}", _sign(r"slow|forever|lag(?:s|gy|ging)?\b|still loading")),
)
OTHER_TROUBLE = Trouble("other", "Had trouble with {}", _sign(""))
WISH = Trouble(
    "wish", "Wanted more from {}", _sign(r"wish\b|(?:'d|would) (?:like|love|be (?:nice|better))")
)


@lru_cache(maxsize=32_768)  # A study's cards are read again after each interview.
def troubles_in(text: str) -> tuple[Trouble, ...]:
    text = text.replace("’", "'")
    return tuple(trouble for trouble in (*TROUBLES, WISH) if trouble.sign.search(text))
