"""Places a study's cards in findings, and leaves where they are those already placed."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from extraction.cards import Card, SignalType
from extraction.findings.clusters import Cluster, merge_alike, neighbours
from extraction.findings.describing import MOTIVES, describe
from extraction.findings.finding import Description
from extraction.findings.likeness import ALIKE, Profile, likeness, rarity_of_words, words_of
from extraction.findings.traits import Traits
from inference.embeddings import Vectors

Role = Literal["evidence", "counter"]

UNRELATED_BELOW = 0.3

_NEVER_FOUND: frozenset[SignalType] = frozenset(
    {"recovery_success", "emotional_response", "no_issue_found", "smooth_completion"}
)
"""These say nothing of a problem by themselves. They can only join a finding."""


@dataclass(frozen=True)
class Item:
    """A card that counts."""

    card: Card
    traits: Traits
    vector: Vectors
    finding: str | None = None
    pinned: bool = False
    """A person put it in that finding, or in none."""
    changed: bool = False
    """It has been extracted differently since it was placed."""


@dataclass
class Grouping:
    finding_of: dict[str, str] = field(default_factory=dict)
    """By card. A card that is left out is in no finding."""
    descriptions: dict[str, Description] = field(default_factory=dict)
    merged: dict[str, str] = field(default_factory=dict)
    """Findings that new evidence showed to be part of another."""


def role_of(signal_type: str) -> Role:
    return "counter" if signal_type in ("no_issue_found", "smooth_completion") else "evidence"


def group(
    study: str | None, items: Sequence[Item], known: Sequence[str], held: Collection[str]
) -> Grouping:
    """`known` are the ids in use, oldest first, and `held` those that a person has shaped."""
    by_id = {item.card.id: item for item in items}
    rarity = rarity_of_words([item.traits for item in items])
    grouping = Grouping({i.card.id: i.finding for i in items if i.pinned and i.finding})
    founders = [item for item in items if _can_found(item, by_id)]
    settled, new = _starting_clusters(founders, held, rarity)

    def is_motive(cluster: Cluster) -> bool:
        return by_id[cluster.cards[0]].card.signal_type in MOTIVES

    clusters = [
        cluster
        for motive in (False, True)
        for cluster in merge_alike(
            [each for each in settled if is_motive(each) == motive],
            [each for each in new if is_motive(each) == motive],
        )
    ]
    _name(study, clusters, by_id, known, held, grouping)
    others = [i for i in items if i.card.id not in grouping.finding_of and not i.pinned]
    _attach(others, [each for each in clusters if not is_motive(each)], rarity, grouping)
    members: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        if item.card.id in grouping.finding_of:
            members[grouping.finding_of[item.card.id]].append(item)
    for finding, inside in members.items():
        telling = [item for item in inside if item.card.signal_type not in _NEVER_FOUND] or inside
        grouping.descriptions[finding] = describe([(i.card, i.traits, i.vector) for i in telling])
    return grouping


def _can_found(item: Item, by_id: Mapping[str, Item]) -> bool:
    if item.pinned:
        return item.finding is not None and role_of(item.card.signal_type) == "evidence"
    if item.card.signal_type in _NEVER_FOUND:
        return False
    obstacle = by_id.get(item.card.obstacle_id or "")
    if obstacle is None:
        return True
    # A wish or a workaround can follow an obstacle in time and still be about something else.
    worded = item.traits.spoken and bool(words_of(item.traits))
    return worded and float(item.vector @ obstacle.vector) < UNRELATED_BELOW


def _starting_clusters(
    founders: Iterable[Item], held: Collection[str], rarity: Mapping[str, float]
) -> tuple[list[Cluster], list[Cluster]]:
    """One for each finding so far; and of the new cards, one for each fault or else each card."""
    clusters: dict[str, Cluster] = {}
    for item in founders:
        finding = item.finding if item.pinned or not item.changed else None
        key = finding or item.traits.fault or item.card.id
        profile = Profile.of(item.traits, item.vector, rarity)
        if key in clusters:
            clusters[key].profile.add(profile)
            clusters[key].cards.append(item.card.id)
        else:
            findings = [finding] if finding else []
            clusters[key] = Cluster(profile, [item.card.id], findings, finding in held)
    every = clusters.values()
    return [each for each in every if each.findings], [each for each in every if not each.findings]


def _name(
    study: str | None,
    clusters: Sequence[Cluster],
    by_id: Mapping[str, Item],
    known: Sequence[str],
    held: Collection[str],
    grouping: Grouping,
) -> None:
    """The oldest id lives on. A finding whose cards have all changed keeps its id through them."""
    age = {finding: position for position, finding in enumerate(known)}
    alive = {finding for cluster in clusters for finding in cluster.findings}
    for cluster in sorted(clusters, key=lambda cluster: -len(cluster.cards)):
        left = {finding for card in cluster.cards if (finding := by_id[card].finding)} - alive
        alive |= left
        ids = sorted([*cluster.findings, *(left - set(held))], key=age.__getitem__)
        if cluster.held:
            ids.sort(key=lambda finding: finding not in held)
        elif not cluster.findings:
            ids = sorted(left & set(held), key=age.__getitem__)[:1] + ids
        finding, *absorbed = ids or [new_finding_id(study, min(cluster.cards), age)]
        cluster.findings = [finding]
        grouping.merged |= dict.fromkeys(absorbed, finding)
        grouping.finding_of |= dict.fromkeys(cluster.cards, finding)


def new_finding_id(study: str | None, card_id: str, taken: Collection[str]) -> str:
    digests = (hashlib.sha256(f"{study} {card_id} {n}".encode()).hexdigest() for n in count())
    return next(id for digest in digests if (id := f"fd_{digest[:16]}") not in taken)


def _attach(
    items: Sequence[Item],
    clusters: Sequence[Cluster],
    rarity: Mapping[str, float],
    grouping: Grouping,
) -> None:
    """A response goes with its obstacle. A feeling or a word of praise goes where it fits."""
    remarks = []
    for item in items:
        if item.card.obstacle_id in grouping.finding_of:
            grouping.finding_of[item.card.id] = grouping.finding_of[item.card.obstacle_id]
        elif item.card.signal_type in ("emotional_response", "no_issue_found"):
            remarks.append(item)
    asked = [Profile.of(item.traits, item.vector, rarity) for item in remarks]
    nearby = neighbours(asked, [cluster.profile for cluster in clusters])
    for item, profile, near in zip(remarks, asked, nearby, strict=True):
        scores = ((likeness(profile, clusters[i].profile), clusters[i].findings[0]) for i in near)
        score, finding = max(scores, default=(0.0, ""))
        if score >= ALIKE:
            grouping.finding_of[item.card.id] = finding
