"""The `url:` and `action:` rules that end an observation.

The widget has a JavaScript twin of this matching. tests/studies/rule_cases.json holds both to
the same answers.
"""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

_SCHEME_AND_HOST = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//[^/?#]*/?", re.IGNORECASE)

# A space, or one UTF-8 sequence of two, three or four bytes. Other escapes carry meaning.
_ESCAPED_CHARACTER = re.compile(
    r"%20|%[CD][0-9A-F]%[89AB][0-9A-F]|%E[0-9A-F](?:%[89AB][0-9A-F]){2}"
    r"|%F[0-4](?:%[89AB][0-9A-F]){3}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class UrlRule:
    text: str

    def __str__(self) -> str:
        return f"url:{self.text}"

    def matches(self, url: str) -> bool:
        if self.text.startswith("/") and (origin := _SCHEME_AND_HOST.match(url)):
            url = "/" + url[origin.end() :]
        return _plainly_spelled(self.text) in _plainly_spelled(url)


@dataclass(frozen=True)
class ActionRule:
    text: str

    def __str__(self) -> str:
        return f"action:{self.text}"

    def matches_control(self, label: str, selectors: tuple[str, ...] = ()) -> bool:
        """`selectors` are those that the browser found to match along the event's path."""
        return self.text in selectors or _fits(_folded(self.text), _folded(label))

    def matches_tracked(self, name: str) -> bool:
        return self.text == name


Rule = UrlRule | ActionRule


def parse_rule(written: str) -> Rule:
    """Raises ValueError unless there is a known prefix with something after it."""
    prefix, _, text = written.partition(":")
    match prefix.strip().lower(), text.strip():
        case "url", text if text:
            return UrlRule(text)
        case "action", text if text:
            return ActionRule(text)
    raise ValueError(f"{written!r} is not a url: or action: rule")


def _plainly_spelled(url: str) -> str:
    def decoded(escape: re.Match[str]) -> str:
        try:
            return unquote(escape[0], errors="strict")
        except UnicodeDecodeError:
            return escape[0]

    return _ESCAPED_CHARACTER.sub(decoded, url)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def _fits(pattern: str, label: str) -> bool:
    """Takes the leftmost place for each piece between stars, so it never backtracks."""
    if "*" not in pattern or not label:
        return pattern == label
    first, *middle, last = pattern.split("*")
    if not label.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        found = label.find(piece, position)
        if found < 0:
            return False
        position = found + len(piece)
    return label.endswith(last, position)
