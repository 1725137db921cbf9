"""The `url:` and `action:` rules that end an observation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UrlRule:
    text: str

    def __str__(self) -> str:
        return f"url:{self.text}"

    def matches(self, url: str) -> bool:
        return self.text in url


@dataclass(frozen=True)
class ActionRule:
    text: str

    def __str__(self) -> str:
        return f"action:{self.text}"

    def matches_control(self, label: str, selectors: tuple[str, ...] = ()) -> bool:
        return self.text in selectors or self.text.casefold() == label.casefold()

    def matches_tracked(self, name: str) -> bool:
        return self.text == name


Rule = UrlRule | ActionRule


def parse_rule(written: str) -> Rule:
    kind, _, text = written.partition(":")
    return UrlRule(text.strip()) if kind.strip().lower() == "url" else ActionRule(text.strip())
