import pytest

from studies.script import Script


def switch(value):
    return {"experimental_capabilities": {"realtime_analysis": value}}


def test_a_talk_segment_that_names_no_goals_takes_those_left_over():
    script = Script.model_validate(
        {
            "goals": [{"id": name, "description": "Learn."} for name in "abc"],
            "segments": [
                {"id": "open", "mode": "talk"},
                {"id": "named", "mode": "talk", "talk": {"goals": ["c", "a"]}},
                {"id": "task", "mode": "observe", "talk": {"goals": ["b"]}},
            ],
        }
    )
    goals = [[goal.id for goal in script.goals_of(segment)] for segment in script.segments]
    assert goals == [["b"], ["c", "a"], []]


@pytest.mark.parametrize(
    ("on_task", "on_debrief", "on_script", "expected"),
    [
        ({}, {}, {}, True),
        ({}, {}, switch(False), False),
        ({}, {}, {"realtime_analysis": False}, False),
        ({}, switch(True), switch(False), True),
        ({}, {"realtime_analysis": False}, switch(True), False),
        ({"realtime_analysis": True}, switch(False), switch(False), True),
        (switch(False), switch(True), {}, False),
    ],
)
def test_analysis_is_read_from_the_task_then_its_debrief_then_the_script(
    on_task, on_debrief, on_script, expected
):
    segments = [
        {"id": "earlier", "mode": "talk", **switch(not expected)},
        {"id": "task", "mode": "observe", **on_task},
        {"id": "bridge", "mode": "speak", **switch(not expected)},
        {"id": "debrief", "mode": "talk", **on_debrief},
        {"id": "later", "mode": "talk", **switch(not expected)},
    ]
    script = Script.model_validate({"segments": segments, **on_script})
    assert script.keeps_checkpoints(script.segment("task")) is expected
