"""What to say when the reply was not an answer. None means that it is time to move on."""

from debrief.guided import phrases
from debrief.guided.history import History, Turn
from debrief.guided.text import holds, sentences
from debrief.guided.topic import Topic
from debrief.interviewer import Line

MAX_REPAIRS = 3
"""On one topic, so that no participant is ever stuck on a question."""


def repair(topic: Topic, history: History) -> Line | None:
    thread = history.thread
    reply = thread[-1].reply
    tries = sum(turn.reply == reply for turn in thread)
    if sum(turn.line.move in ("repeat", "nudge") for turn in thread) >= MAX_REPAIRS:
        return None
    match reply:
        case "repeat" if tries <= 2:
            return _again(topic, history, history.freshest(phrases.REPEATING))
        case "cut_in" if tries <= 2:
            added = len(thread[-1].answer.split()) > 2
            return _again(topic, history, history.freshest(phrases.RESUMING) if added else "")
        case "wait":
            return topic.line(history.freshest(phrases.WAITING), move="nudge")
        case _ if tries > 1:
            return None
        case "silence":
            return topic.line(history.freshest(phrases.NUDGES), move="nudge")
        case "dont_know":
            return _easier(topic, history)
        case "unclear":
            if other := _other_words(topic, history):
                return topic.line(history.freshest(phrases.REPHRASING), other, move="repeat")
            return _again(topic, history, history.freshest(phrases.UP_TO_YOU))
        case "question":
            return _back_to(topic, history, history.freshest(phrases.NO_COACHING))
        case "aside":
            return _back_to(topic, history, history.freshest(phrases.BACK_ON_TOPIC))
        case "about_me":
            return _back_to(topic, history, phrases.ABOUT_ME)
        case "about_length":
            return _back_to(topic, history, phrases.ABOUT_LENGTH)
    return None


def _standing(history: History) -> Turn:
    """The turn that put the question now waiting for an answer."""
    thread = history.thread
    return next((turn for turn in reversed(thread) if turn.line.move != "nudge"), thread[0])


def _is_following_up(history: History) -> bool:
    return any(turn.line.move == "probe" for turn in history.thread)


def _again(topic: Topic, history: History, lead: str) -> Line:
    """The question once more, without whatever led into it."""
    line = _standing(history).line
    if _is_following_up(history) or not (topic.setting or topic.move == "planned"):
        kept = [s for s in sentences(line.text) if s.endswith("?") or s.startswith("You ")]
        return topic.line(lead, *(kept or [line.text]), move="repeat")
    question = next((text for text in topic.wordings if holds(line.text, text)), topic.wordings[0])
    return topic.line(lead, topic.setting, question, move="repeat")


def _other_words(topic: Topic, history: History) -> str | None:
    if _is_following_up(history):
        return history.unsaid(phrases.FOLLOW_UP_IN_OTHER_WORDS)
    return history.unsaid(topic.wordings[1:])


def _back_to(topic: Topic, history: History, lead: str) -> Line:
    other = None if _is_following_up(history) else _other_words(topic, history)
    return topic.line(lead, other, move="repeat") if other else _again(topic, history, lead)


def _easier(topic: Topic, history: History) -> Line | None:
    if _is_following_up(history):
        return None
    if topic.moments:
        question = history.unsaid(phrases.EASIER_ABOUT_TASK)
    else:
        question = history.unsaid((*topic.wordings[1:2], *phrases.EASIER_IN_GENERAL))
    if question is None:
        return None
    return topic.line(history.freshest(phrases.EASIER), question, move="probe")
