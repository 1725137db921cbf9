"""Merges groups of cards, the most alike first, until no two are alike."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from extraction.findings.likeness import ALIKE, Profile, likeness

NEIGHBOURS = 12
"""A group is compared with this many that are nearest in meaning, and as many on its page."""
_GROWTH = 1.25
_ROWS_AT_ONCE = 512


@dataclass(eq=False)
class Cluster:
    profile: Profile
    cards: list[str]
    findings: list[str] = field(default_factory=list)
    """The findings that it is made of."""
    held: bool = False
    """A person has shaped it: it takes new cards, but never merges with another finding."""

    def absorb(self, other: "Cluster") -> None:
        self.profile.add(other.profile)
        self.cards += other.cards
        self.findings += other.findings
        self.held |= other.held


def merge_alike(settled: Sequence[Cluster], new: Sequence[Cluster]) -> list[Cluster]:
    """Two settled clusters are compared only when something new has joined one of them."""
    sizes = {cluster: cluster.profile.size for cluster in settled}
    merged = _merge_neighbours(settled, new)
    # Where many say the same, they were all of each other's neighbours, and hid the rest.
    untouched = [cluster for cluster in merged if sizes.get(cluster) == cluster.profile.size]
    grown = [cluster for cluster in merged if sizes.get(cluster) != cluster.profile.size]
    return _merge_neighbours(untouched, grown)


def _merge_neighbours(settled: Sequence[Cluster], new: Sequence[Cluster]) -> list[Cluster]:
    merging = _Merging([*settled, *new])
    profiles = [cluster.profile for cluster in (*settled, *new)]
    for index, near in enumerate(neighbours(profiles[len(settled) :], profiles), len(settled)):
        for other in near:
            merging.link(index, other)
    return merging.run()


class _Merging:
    """Clusters by number. Of two that merge, the larger keeps its own.

    To compare a large cluster with all of its neighbours after each card that joins it would take
    quadratic time. So that waits until it has grown by a quarter, or nothing else is left to do,
    and a pair whose score is out of date is compared again when its turn comes.
    """

    def __init__(self, clusters: Sequence[Cluster]) -> None:
        self._clusters = dict(enumerate(clusters))
        self._links: dict[int, set[int]] = {index: set() for index in self._clusters}
        self._compared_at = {index: self._size(index) for index in self._clusters}
        self._queue: list[tuple[float, int, int, int]] = []
        """The best score first, with the pair and their size together when they got it."""

    def link(self, one: int, other: int) -> None:
        if one != other and other not in self._links[one]:
            self._links[one].add(other)
            self._links[other].add(one)
            self._compare(one, other)

    def run(self) -> list[Cluster]:
        while self._queue:
            _, one, other, size = heapq.heappop(self._queue)
            if one in self._clusters and other in self._clusters:
                if size == self._size(one) + self._size(other):
                    self._merge(one, other)
                elif any(self._size(each) > self._compared_at[each] for each in (one, other)):
                    self._compare(one, other)
            if not self._queue:
                for index in self._clusters:
                    if self._size(index) > self._compared_at[index]:
                        self._compare_with_neighbours(index)
        return list(self._clusters.values())

    def _size(self, index: int) -> int:
        return self._clusters[index].profile.size

    def _compare(self, one: int, other: int) -> None:
        first, second = self._clusters[one], self._clusters[other]
        score = likeness(first.profile, second.profile) if _may_merge(first, second) else 0
        if score >= ALIKE:
            size = first.profile.size + second.profile.size
            heapq.heappush(self._queue, (-score, min(one, other), max(one, other), size))

    def _compare_with_neighbours(self, index: int) -> None:
        self._compared_at[index] = self._size(index)
        for other in self._links[index]:
            self._compare(index, other)

    def _merge(self, one: int, other: int) -> None:
        kept, gone = (one, other) if self._size(one) >= self._size(other) else (other, one)
        self._clusters[kept].absorb(self._clusters.pop(gone))
        inherited = self._links.pop(gone)
        for neighbour in inherited:
            self._links[neighbour].remove(gone)
        if self._size(kept) >= _GROWTH * self._compared_at[kept]:
            self._compare_with_neighbours(kept)
        for neighbour in inherited:
            self.link(kept, neighbour)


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
