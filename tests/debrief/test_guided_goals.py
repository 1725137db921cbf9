from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debrief.guided import preview
from debrief.guided.goals import Context, from_goal, from_instruction
from studies.script import Script
from studies.wording import is_leading, is_stacked

MODES = {
    "u": "usability_debrief",
    "d": "discovery",
    "j": "jtbd_switch",
    "c": "concept_reaction",
}
TABLE = Path(__file__).with_name("test_guided_goals.txt").read_text(encoding="utf-8")
CASES = [block.splitlines() for block in TABLE.split("\n\n")[1:]]


def first_wordings(questions):
    return [question.wordings[0] for question in questions]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:50])
def test_a_goal_becomes_a_question_to_the_participant(case):
    mode, goal = case[0].split(" ", 1)
    questions = from_goal(goal, Context(MODES[mode], after_task=mode == "u"))
    assert first_wordings(questions) == case[1:]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*TABLE.split(), "(", "{0}", "\\1", "?", ""]), max_size=12),
    st.sampled_from(list(MODES.values())),
)
def test_any_goal_gives_one_neutral_question(words, mode):
    question = from_goal(" ".join(words), Context(mode, after_task=False))[0].wordings[0]
    assert question.endswith("?")
    assert not is_stacked(question)
    assert not is_leading(question)


def test_an_instruction_gives_only_what_it_says_to_ask():
    instruction = (
        "Be warm. Ask one question at a time. Ask how they plan trips, without mentioning Wander. "
        "Do not ask about price. We suspect that they hate the map. Tell us about your last trip."
    )
    assert first_wordings(from_instruction(instruction, Context("discovery", False))) == [
        "How do you plan trips?",
        "Could you tell me about your last trip?",
    ]


def test_preview_lists_each_talk_segments_questions():
    script = Script.model_validate(
        {
            "goals": [{"id": "trust", "description": "Do people trust the export?"}],
            "segments": [
                {"id": "hello", "mode": "talk", "title": "Warm-up"},
                {"id": "task", "mode": "observe", "instruction": "Export a report."},
                {
                    "id": "debrief",
                    "mode": "talk",
                    "conductor_context": "Ask about the secret beta.",
                    "talk": {"goals": ["trust"], "questions": ["What came first?", "And last?"]},
                },
            ],
        }
    )
    assert preview(script) == {
        "hello": ["To start, could you tell me a little about yourself?"],
        "debrief": [
            "What came first?",
            "And last?",
            "How much, if at all, do you trust the export?",
        ],
    }
