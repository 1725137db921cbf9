import json

import pytest

from studies.loader import ScriptError, parse_script
from studies.recruiting import ScreenerQuestion, qualifies

CHOICE = {"id": "tools", "question": "Which?", "options": ["Pen", "Laptop", "None"]}


@pytest.mark.parametrize(
    ("study", "complaint"),
    [
        ({"brand_color": "red"}, "hex colour"),
        ({"screener": [{**CHOICE, "options": ["Pen"]}]}, "two or more"),
        ({"screener": [{**CHOICE, "qualify": {"any_of": ["pen"]}}]}, "not among"),
        ({"screener": [{**CHOICE, "qualify": {"min": 1}}]}, "number or a rating"),
        ({"screener": [CHOICE, CHOICE]}, "already at"),
    ],
)
def test_a_setting_that_could_never_work_is_an_error(study, complaint):
    script = {"study": study, "segments": [{"id": "a", "mode": "talk"}]}
    with pytest.raises(ScriptError, match=complaint):
        parse_script(json.dumps(script), "s.json")


@pytest.mark.parametrize(
    ("picked", "verdict"), [(("Pen",), True), (("Pen", "None"), False), (("Laptop",), False)]
)
def test_several_choices_need_one_that_qualifies_and_none_that_bars(picked, verdict):
    rule = {"any_of": ["Pen"], "none_of": ["None"]}
    question = ScreenerQuestion(**CHOICE, type="multiple_choice", qualify=rule)
    assert qualifies([question], {"tools": picked}) is verdict
