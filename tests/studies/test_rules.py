import json
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies.rules import ActionRule, parse_rule

CASES = json.loads(Path(__file__).with_name("rule_cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES["url"], ids=lambda case: f"{case['rule']} {case['url']}")
def test_url_rule(case):
    assert parse_rule(case["rule"]).matches(case["url"]) is case["matches"]


@pytest.mark.parametrize("case", CASES["label"], ids=lambda case: f"{case['rule']} {case['label']}")
def test_label_rule(case):
    assert parse_rule(case["rule"]).matches_control(case["label"]) is case["matches"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab*", min_size=1, max_size=6), st.text("ab", min_size=1, max_size=6))
def test_wildcards_agree_with_the_standard_library(pattern, label):
    assert ActionRule(pattern).matches_control(label) == fnmatchcase(label, pattern)


def test_selectors_and_tracked_names_match_exactly():
    assert ActionRule("#pay").matches_control("Pay", ("button", "#pay"))
    assert not ActionRule("#pay").matches_control("Pay", ("#Pay", "#pay-later"))
    assert ActionRule("order_placed").matches_tracked("order_placed")
    assert not ActionRule("order_placed").matches_tracked("Order_Placed")


@pytest.mark.parametrize("written", ["/done", "url:", "action: ", "url", "click:#pay", ""])
def test_a_rule_needs_a_known_prefix_and_something_to_match(written):
    with pytest.raises(ValueError, match="not a url: or action: rule"):
        parse_rule(written)
