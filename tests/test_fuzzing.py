import json

import pytest

from studies.loader import ScriptError, parse_script
from tests.support.fuzzing import fuzz


@pytest.mark.parametrize(
    ("target", "seeds"), [("script", 200), ("wire", 30), ("audio frame", 200), ("actions", 60)]
)
def test_mutated_input_is_refused_properly_or_used_to_the_end(target, seeds):
    taken = sum(fuzz(target, seed) for seed in range(seeds))
    assert taken > seeds / 20, "too little got past the parser to try what lies behind it"


@pytest.mark.parametrize("rule", [2147483647, 0.5, True, ["url:/done"], {"url": "/done"}])
def test_a_rule_that_is_not_text_is_explained(rule):
    task = {"id": "task", "mode": "observe", "instruction": "Pay.", "advance_when": rule}
    with pytest.raises(ScriptError, match=r"advance_when: .* is not (a rule|text)"):
        parse_script(json.dumps({"segments": [task]}), "study.json")
