"""How likely two groups of cards are to be about the same thing.

Every measure is a mean over all pairs of cards, one from each group, so a group cannot drift
from one subject to another through a chain of near neighbours. Such a mean is the dot product of
two sums, which makes it as cheap for large groups as for single cards.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from capture.topics import topics_in
from extraction.findings.traits import Traits
from inference.embeddings import Vectors

ALIKE = 0.55
"""Groups at least this alike are one finding."""

WORDS = 0.4
SAME_PAGE = 0.12
OTHER_PAGE = -0.1
SAME_CONTROL = 0.15
OTHER_FAULT = -0.3
WORDLESS = 0.35
"""What is assumed of the meaning of a card without words, which page and control must make up."""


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
    """The sum of the vectors of the cards that have words."""
    worded: int
    words: Tally
    routes: Tally
    controls: Tally
    faults: Tally

    @classmethod
    def of(cls, traits: Traits, vector: Vectors, rarity: Mapping[str, float]) -> Self:
        worded = traits.spoken or traits.error is not None
        controls = filter(None, (traits.control, *traits.way_out))
        return cls(
            vector * np.float32(worded),
            int(worded),
            Tally.of({word: rarity[word] for word in words_of(traits)}),
            _one_each([traits.route]),
            _one_each(f"{traits.route} {control.casefold()}" for control in controls),
            _one_each([traits.fault]),
        )

    def add(self, other: Self) -> None:
        self.meaning = self.meaning + other.meaning
        self.worded += other.worded
        self.words.add(other.words)
        self.routes.add(other.routes)
        self.controls.add(other.controls)
        self.faults.add(other.faults)


def likeness(one: Profile, other: Profile) -> float:
    if one.faults.overlap(other.faults):
        return math.inf
    pairs = one.worded * other.worded
    score = float(one.meaning @ other.meaning) / pairs if pairs else WORDLESS
    score += WORDS * one.words.overlap(other.words)
    if one.routes.count and other.routes.count:
        score += OTHER_PAGE + (SAME_PAGE - OTHER_PAGE) * one.routes.overlap(other.routes)
        score += SAME_CONTROL * one.controls.overlap(other.controls)
    if one.faults.count and other.faults.count:
        score += OTHER_FAULT
    return score


def words_of(traits: Traits) -> frozenset[str]:
    return topics_in(f"{traits.text} {traits.error or ''}") if traits.spoken else frozenset()


def rarity_of_words(cards: Sequence[Traits]) -> dict[str, float]:
    """A word on every card, such as the product's name, says nothing about any of them."""
    counts = Counter(word for traits in cards for word in words_of(traits))
    return {word: math.log(1 + len(cards) / count) for word, count in counts.items()}


def _one_each(keys: Iterable[str | None]) -> Tally:
    return Tally.of(dict.fromkeys(filter(None, keys), 1.0))
