"""How to amend a Content Security Policy that has blocked the widget."""

from collections.abc import Sequence

_FALLBACKS = {
    "script-src-elem": ("script-src-elem", "script-src", "default-src"),
    "script-src": ("script-src", "default-src"),
    "worker-src": ("worker-src", "child-src", "script-src", "default-src"),
}


def governing(policy: str, directive: str) -> tuple[str, list[str]]:
    """The directive of this policy that decides in place of the given one, and its sources."""
    written: dict[str, list[str]] = {}
    for name, *sources in filter(None, map(str.split, policy.split(";"))):
        written.setdefault(name.lower(), sources)  # Browsers ignore a repeat.
    candidates = _FALLBACKS.get(directive, (directive, "default-src"))
    name = next((each for each in candidates if each in written), directive)
    return name, written.get(name, [])


def amended(policy: str, directive: str, needed: Sequence[str]) -> str:
    """A directive that allows all that it did, and what is needed. Never a wider default-src."""
    name, sources = governing(policy, directive)
    if name == "default-src":
        name = directive.removesuffix("-elem")
    kept = [source for source in sources if source.lower() != "'none'"]
    return " ".join(dict.fromkeys([name, *kept, *needed]))
