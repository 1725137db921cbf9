"""How likely two groups of cards are to be about the same thing.

A group is compared as a whole, so it cannot drift from one subject to another through a chain of
near neighbours. Every measure is a dot product of two sums, which makes it as cheap for large
groups as for single cards.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from capture.topics import topics_in
from extraction.findings.traits import Traits
from inference.embeddings import Vectors

ALIKE = 0.65
"""Groups at least this alike are one finding."""

WORDS = 0.6
ON_A_PAGE = 0.2
"""There are only so many things to say of a task, so the same words mean more."""
OTHER_PAGE = -0.25
SAME_CONTROL = 0.15
OTHER_FAULT = -0.3


@dataclass
class Tally:
    """The sum of some cards' sparse vectors, and how many cards had one."""

    weights: dict[str, float] = field(default_factory=dict)
    count: int = 0

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> Self:
        length = math.hypot(*weights.values())
        return cls({key: weight / length for key, weight in weights.items()}, int(bool(weights)))

    def add(self, other: Self) -> None:
        for key, weight in other.weights.items():
            self.weights[key] = self.weights.get(key, 0) + weight
        self.count += other.count

    def overlap(self, other: Self) -> float:
        shared = self.weights.keys() & other.weights.keys()
        total = sum(self.weights[key] * other.weights[key] for key in shared)
        return total / (self.count * other.count) if shared else 0.0


@dataclass
class Profile:
    meaning: Vectors
    """The sum of the cards' vectors."""
    size: int
    words: Tally
    routes: Tally
    controls: Tally
    faults: Tally
    length: float = 1
    """Of the sum. It falls short of the size as wordings vary."""

    @classmethod
    def of(cls, traits: Traits, vector: Vectors, rarity: Mapping[str, float]) -> Self:
        controls = filter(None, (traits.control, *traits.way_out))
        return cls(
            vector,
            1,
            Tally.of({word: rarity[word] for word in words_of(traits)}),
            _one_each([traits.route]),
            _one_each(f"{traits.route} {control.casefold()}" for control in controls),
            _one_each([traits.fault]),
        )

    def add(self, other: Self) -> None:
        self.meaning = self.meaning + other.meaning
        self.size += other.size
        self.length = math.sqrt(self.meaning @ self.meaning)
        self.words.add(other.words)
        self.routes.add(other.routes)
        self.controls.add(other.controls)
        self.faults.add(other.faults)


def likeness(one: Profile, other: Profile) -> float:
    if one.faults.overlap(other.faults):
        return math.inf
    lengths = one.length * other.length
    score = float(one.meaning @ other.meaning) / lengths
    if one.routes.count or other.routes.count:
        score += ON_A_PAGE
    else:
        # The centres of large, loose groups all look alike, and here no page keeps them apart.
        score *= math.sqrt(lengths / (one.size * other.size))
    score += WORDS * math.sqrt(one.words.overlap(other.words))
    if one.routes.count and other.routes.count:
        score += OTHER_PAGE * (1 - one.routes.overlap(other.routes))
        score += SAME_CONTROL * one.controls.overlap(other.controls)
    if one.faults.count and other.faults.count:
        score += OTHER_FAULT
    return score


def words_of(traits: Traits) -> frozenset[str]:
    return topics_in(f"{traits.text} {traits.error or ''}")


def rarity_of_words(cards: Sequence[Traits]) -> dict[str, float]:
    """A word on every card, such as the product's name, says nothing about any of them."""
    counts = Counter(word for traits in cards for word in words_of(traits))
    return {word: math.log(1 + len(cards) / count) for word, count in counts.items()}


def _one_each(keys: Iterable[str | None]) -> Tally:
    return Tally.of(dict.fromkeys(filter(None, keys), 1.0))
