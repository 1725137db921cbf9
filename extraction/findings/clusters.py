"""Merges groups of cards, the most alike first, until no two are alike."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from extraction.findings.likeness import ALIKE, Profile, likeness

NEIGHBOURS = 12
"""A group is compared with this many that are nearest in meaning, and as many on its page."""
_ROWS_AT_ONCE = 512


@dataclass(eq=False)
class Cluster:
    profile: Profile
    cards: list[str]
    findings: list[str] = field(default_factory=list)
    """The findings that it is made of."""
    held: bool = False
    """A person has shaped it: it takes new cards, but never merges with another finding."""


def merge_alike(settled: Sequence[Cluster], new: Sequence[Cluster]) -> list[Cluster]:
    """Two settled clusters are compared only when something new has joined one of them."""
    clusters: list[Cluster | None] = [*settled, *new]
    links: list[set[int]] = [set() for _ in clusters]
    queue: list[tuple[float, int, int]] = []

    def compare(index: int, other: int) -> None:
        one, two = clusters[index], clusters[other]
        if one and two and other != index and other not in links[index] and _may_merge(one, two):
            links[index].add(other)
            links[other].add(index)
            if (score := likeness(one.profile, two.profile)) >= ALIKE:
                heapq.heappush(queue, (-score, min(index, other), max(index, other)))

    profiles = [cluster.profile for cluster in (*settled, *new)]
    for index, near in enumerate(neighbours(profiles[len(settled) :], profiles), len(settled)):
        for other in near:
            compare(index, other)
    while queue:
        _, first, second = heapq.heappop(queue)
        one, two = clusters[first], clusters[second]
        if one and two:
            clusters[first] = clusters[second] = None
            clusters.append(_merged(one, two))
            links.append(set())
            for other in links[first] | links[second]:
                links[other] -= {first, second}
                compare(len(clusters) - 1, other)
    return [cluster for cluster in clusters if cluster]


def neighbours(asked: Sequence[Profile], among: Sequence[Profile]) -> Iterator[set[int]]:
    """For each profile asked about, the indices of those worth comparing it with."""
    if not asked or not among:
        yield from (set() for _ in asked)
        return
    by_place: dict[str, list[int]] = defaultdict(list)
    for index in sorted(range(len(among)), key=lambda index: -among[index].size):
        for key in _places(among[index]):
            by_place[key].append(index)
    means = np.stack([profile.meaning / profile.length for profile in among])
    kept = min(NEIGHBOURS, len(among))
    for start in range(0, len(asked), _ROWS_AT_ONCE):
        block = asked[start : start + _ROWS_AT_ONCE]
        closeness = np.stack([profile.meaning for profile in block]) @ means.T
        nearest = np.argpartition(closeness, -kept, axis=1)[:, -kept:]
        for profile, row in zip(block, nearest.tolist(), strict=True):
            yield {*row, *(i for key in _places(profile) for i in by_place[key][:NEIGHBOURS])}


def _places(profile: Profile) -> tuple[str, ...]:
    return (*profile.faults.weights, *profile.controls.weights, *profile.routes.weights)


def _may_merge(one: Cluster, two: Cluster) -> bool:
    return not ((one.held or two.held) and one.findings and two.findings)


def _merged(one: Cluster, two: Cluster) -> Cluster:
    larger, smaller = (one, two) if len(one.cards) >= len(two.cards) else (two, one)
    larger.profile.add(smaller.profile)
    larger.cards += smaller.cards
    larger.findings += smaller.findings
    larger.held |= smaller.held
    return larger
