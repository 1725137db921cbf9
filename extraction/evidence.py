"""Evidence cards from a record, by the shared signals and no model."""

from collections.abc import Mapping, Sequence

from capture.cues import MAX_QUOTE_CHARS
from capture.events import ParticipantSaid
from capture.moments import Moment
from capture.pages import Trail
from capture.record import Record
from capture.signals import find_moments
from extraction import endings
from extraction.cards import Card, Excerpt, Explanation, Fact, Grade, card_id
from extraction.checks import checked
from extraction.episodes import Episode, add_conversation, episodes_while_observed
from extraction.formats import duration, times
from extraction.goals import goals_for
from extraction.headlines import headline_for
from extraction.turns import Turn, turns_in
from inference.embeddings import Embedder

ENGINE = "signals-1"
UNCERTAIN_BELOW = 0.5
"""A quote transcribed with less confidence than this is flagged."""

Utterances = Mapping[int, ParticipantSaid]


class KeylessExtractor:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.engine = ENGINE

    def extract(self, record: Record) -> list[Card]:
        """Checked cards, in the order in which things happened. Blocks."""
        return extract_evidence(record)


def extract_evidence(record: Record) -> list[Card]:
    """The cards in the order in which things happened. The same record gives the same cards."""
    utterances = {entry.id: entry.event for entry in record.of(ParticipantSaid)}
    episodes = sorted(_episodes_in(record), key=lambda episode: episode.start_ms)
    trail = Trail(record)
    return checked(record, (_card(episode, record, utterances, trail) for episode in episodes))


def _episodes_in(record: Record) -> list[Episode]:
    moments = find_moments(record)
    episodes: list[Episode] = []
    for segment, span in record.spans.items():
        if span.segment.mode == "observe":
            found = episodes_while_observed([m for m in moments if m.segment == segment], segment)
            endings.add_ways_out(found, record, segment)
            endings.add_defeat(found, record, span)
            episodes += found
        elif span.segment.mode == "talk":
            add_conversation(episodes, turns_in(record, segment), moments, segment)
    return episodes + endings.clean_runs(episodes, moments, record)


def _card(episode: Episode, record: Record, utterances: Utterances, trail: Trail) -> Card:
    quotes = _quotes([m for m in episode.moments if m.quote] or episode.hindsight, utterances)
    quote = quotes[0] if quotes else None
    explanations = tuple(_explanation(turn) for turn in episode.turns)
    answered = {excerpt.utterance_id for asked in explanations for excerpt in asked.answer}
    facts = (*_facts(episode.moments), *episode.facts)
    uncertain = quote is not None and utterances[quote.utterance_id].confidence < UNCERTAIN_BELOW
    grade = _grade(episode, quoted=quote is not None)
    observed = record.spans[episode.segment].segment.mode == "observe"
    anchor_ms = episode.moments[0].start_ms if episode.moments else episode.start_ms
    # During a conversation the page on screen is only where the task left off.
    page = trail.page_at(anchor_ms) if observed else None
    return Card(
        id=card_id(record.id, episode.anchor),
        interview_id=record.id,
        signal_type=episode.signal_type,
        engine=ENGINE,
        quote=quote.text if quote else "",
        utterance_id=quote.utterance_id if quote else None,
        quote_span=quote.span if quote else None,
        other_quotes=tuple(other for other in quotes[1:] if other.utterance_id not in answered),
        explanations=explanations,
        transcript_uncertain=uncertain,
        observed_facts=facts,
        headline=headline_for(episode),
        claim=_claim(episode, observed=observed),
        evidence_grade=grade,
        confidence=_confidence(episode, grade, uncertain=uncertain),
        intensity=_intensity(episode),
        goal_ids=goals_for(episode, record),
        obstacle_id=card_id(record.id, episode.obstacle.anchor) if episode.obstacle else None,
        timestamp_ms=anchor_ms,
        window_start_ms=episode.start_ms,
        window_end_ms=episode.end_ms,
        segment_id=episode.segment,
        page_url=page.url if page else None,
        page_title=(page.title or None) if page else None,
        control=next((moment.control for moment in episode.moments if moment.control), None),
    )


def _quotes(spoken: Sequence[Moment], utterances: Utterances) -> list[Excerpt]:
    """One stretch from each utterance, the weightiest first."""
    spans: dict[int, tuple[int, int]] = {}
    for moment in sorted(spoken, key=lambda moment: (-moment.weight, moment.start_ms)):
        quote, said = moment.quote or "", moment.entry_ids[0]
        start = utterances[said].text.find(quote)
        first, last = spans.get(said, (start, start))
        joined = (min(first, start), max(last, start + len(quote)))
        if said not in spans or joined[1] - joined[0] <= MAX_QUOTE_CHARS:
            spans[said] = joined
    return [Excerpt(utterances[id].text[slice(*span)], id, span) for id, span in spans.items()]


def _explanation(turn: Turn) -> Explanation:
    answer = tuple(
        Excerpt(said.event.text, said.id, (0, len(said.event.text)))
        for said in turn.answer
        if said.event.text.strip()
    )
    return Explanation(turn.question.event.text, turn.question.id, answer)


def _facts(moments: Sequence[Moment]) -> list[Fact]:
    done = sorted((moment for moment in moments if not moment.quote), key=lambda m: m.start_ms)
    # A burst of dead clicks is also a burst of clicks: tell it once.
    dead = {(moment.control, moment.count) for moment in done if moment.kind == "dead_click"}
    return [
        Fact(_what_happened(moment), moment.entry_ids, moment.start_ms)
        for moment in done
        if moment.kind != "repeated_click" or (moment.control, moment.count) not in dead
    ]


def _what_happened(moment: Moment) -> str:
    control = f"“{moment.control}”" if moment.control else "something with no label"
    how_often = f" {times(moment.count)}" if moment.count > 1 else ""
    took = duration(moment.end_ms - moment.start_ms)
    match moment.kind:
        case "error_shown":
            after = f", after {control}" if moment.control else ""
            return f"The page showed “{moment.error}”{how_often}{after}"
        case "dead_click":
            return f"Clicked {control}{how_often} and the page did not change"
        case "repeated_click":
            return f"Clicked {control}{how_often} in a row"
        case "loop":
            pages = f"the {moment.page} and {moment.other_page} pages"
            return f"Made {moment.count} visits to {pages}, in turn, within {took}"
        case "recovery":
            return f"Used {control} again, and the error cleared"
        case _:
            return f"Said and did nothing for {took}"


def _claim(episode: Episode, *, observed: bool) -> str:
    match episode.signal_type:
        case "critical_error":
            return "This was unresolved when the task failed, and is the likely cause."
        case "smooth_completion":
            return "The task seems to have been easy for this participant."
        case "recovery_success":
            return "They got past the obstacle without help."
        case "workaround" if episode.obstacle:
            return "They went around the obstacle instead of resolving it."
        case "workaround":
            return "They have a way of their own to do something that is not served well."
        case "desired_outcome":
            return "They want something that they do not have today."
        case _ if not observed:
            return "They report a difficulty. It was not observed in this interview."
        case _ if not episode.moments:
            return "They did not finish, and nothing just before shows why."
        case _ if not episode.hindsight and not any(m.quote for m in episode.moments):
            return "Their behaviour suggests a difficulty, but only their words could confirm it."
        case _ if episode.first("error_shown"):
            return "The error held them up, and may not say clearly enough what to change."
        case _ if episode.first("dead_click", "repeated_click"):
            return "They expected a response to the click, and did not notice one."
        case _ if episode.first("confusion", "help_request"):
            return "The page did not make clear what they needed to know at this point."
        case _ if episode.first("surprise"):
            return "The product went against what they had expected."
        case _:
            return "This got in their way during the task."


def _grade(episode: Episode, *, quoted: bool) -> Grade:
    if quoted:
        return "direct"
    telling = episode.facts or episode.first("error_shown", "repeated_click", "recovery")
    return "strong_circumstantial" if telling or len(episode.moments) > 1 else "weak"


def _confidence(episode: Episode, grade: Grade, *, uncertain: bool) -> float:
    """A ranking, not a probability: it rises as independent kinds of evidence agree."""
    sources = (
        any(moment.quote for moment in episode.moments),
        bool(episode.facts) or any(not moment.quote for moment in episode.moments),
        bool(episode.hindsight),
    )
    base = {"direct": 0.7, "strong_circumstantial": 0.65, "weak": 0.45}[grade]
    return round(base + 0.12 * (sum(sources) - 1) - 0.2 * uncertain, 2)


def _intensity(episode: Episode) -> float:
    if episode.signal_type == "critical_error":
        return 1.0
    weights = [moment.weight for moment in episode.moments] or [0.5]
    return round(min(0.95, max(weights) + 0.05 * (len(weights) - 1)), 2)
