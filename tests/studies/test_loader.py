import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies.loader import MAX_CHARACTERS, ScriptError, load_script, parse_script
from studies.script import Script

CLEAN = """{
  "goals": [{"id": "friction", "description": "Learn where people hesitate."}],
  "segments": [
    {"id": "intro", "mode": "speak", "speak_text": "Book a café – “any” will do."},
    {
      "id": "task",
      "mode": "observe",
      "instruction": "Book a table.",
      "advance_when": "url:/done",
      "max_duration_s": 420
    },
    {"id": "debrief", "mode": "talk", "talk": {"goals": ["friction"]}}
  ]
}
"""
FUNCTION = {
    "name": "look_up",
    "description": "Finds an order.",
    "parameters": {"type": "object", "properties": {"type": {"type": "string", "enum": ["a"]}}},
}
EVERY_KEY = {
    "version": 2,
    "study": {
        "handle": "tables",
        "title": "Tables",
        "start_url": "https://eat.test/",
        "consent_text": "We record you.",
        "origins": ["https://eat.test"],
        "completion_redirect": "https://panel.test/done?cc=1",
    },
    "goals": [{"id": "g", "description": "Learn why."}],
    "defaults": {"voice": "v", "system_prompt": "p", "speak_submode": "speak_fast"},
    "experimental_capabilities": {"realtime_analysis": False, "realtime_site_search": True},
    "segments": [
        {"id": "a", "mode": "speak", "speak_text": "Hi.", "advance_when": "url:/x"},
        {
            "id": "b",
            "mode": "observe",
            "instruction": "Book.",
            "max_duration_s": 90.5,
            "realtime_analysis": True,
            "talk": {"goals": ["g"]},
            "host_actions_on_enter": [{"type": "highlight", "selector": "#x", "duration_ms": 5}],
        },
        {
            "id": "c",
            "mode": "talk",
            "realtime_navigation": {"allowed_paths": ["/help"]},
            "talk": {
                "questions": ["How did it go?"],
                "tools": [FUNCTION, {"type": "mcp", "server_label": "s", "connector_id": "c"}],
            },
        },
    ],
}


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def with_study(**study):
    return json.dumps({**json.loads(CLEAN), "study": study})


def problems_in(text):
    with pytest.raises(ScriptError) as refusal:
        parse_script(text, "s.json")
    return refusal.value.problems


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_reads_the_same_in_any_encoding(tmp_path, encoding):
    path = tmp_path / "s.json"
    path.write_bytes(CLEAN.replace("\n", "\r\n").encode(encoding))
    loaded = load_script(path)
    assert loaded.script == parse_script(CLEAN, "s.json").script
    assert ["Windows-1252" in w.message for w in loaded.warnings] == [True] * (encoding == "cp1252")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"goals"', '// it\'s a [note\n/* "and": { */ "goals"'),
        ("420", "420,"),
        pytest.param(CLEAN, f"```json\n{CLEAN}```\n", id="code fence"),
        ('"id": "task"', "id: 'task'"),
        ('"observe"', '" Observe"'),
        ("url:/done", "URL: /done "),
        ("420", '"420"'),
        ("420", '420, "title": "", "talk": null'),
        ('"goals"', '"$schema": "script.schema.json", "version": "2", "goals"'),
    ],
)
def test_everyday_spellings_read_the_same(old, new):
    assert parse_script(edited(old, new), "s.json") == parse_script(CLEAN, "s.json")


def test_an_escaped_emoji_survives_beside_a_comment():
    text = "// note\n" + edited("Book a table.", r"\ud83c\udf89")
    assert parse_script(text, "s.json").script.segment("task").instruction == "🎉"


@pytest.mark.parametrize(
    ("old", "new", "place", "line", "says"),
    [
        ('"advance_when"', '"advanceWhen"', "segments[1].advanceWhen", 9, 'mean "advance_when"'),
        ('"speak_text"', '"text"', "segments[0].text", 4, 'mean "speak_text"'),
        ('"mode": "observe"', '"mood": "observe"', "segments[1].mood", 7, 'mean "mode"'),
        ("420", '420, "skip_if": null', "segments[1].skip_if", 10, "Unknown key"),
        ("420", '420, "questions": []', "segments[1].questions", 10, '"talk" object'),
        ("url:/done", "/done", "segments[1].advance_when", 9, 'Write "url:/done"'),
        ("url:/done", "when they finish", "segments[1].advance_when", 9, "not a rule"),
        ('"observe"', '"watch"', "segments[1].mode", 7, '"speak", "observe" or "talk"'),
        ("420", "true", "segments[1].max_duration_s", 10, "true is not a number"),
        ("420", "NaN", "segments[1].max_duration_s", 10, "NaN is not a number"),
        ("420", '"7 minutes"', "segments[1].max_duration_s", 10, "no unit"),
        ("420", "86401", "segments[1].max_duration_s", 10, "86,400 or less"),
        ("420", '420,\n"mode": "observe"', "segments[1].mode", 11, "twice, first on line 7"),
        ('"task"', '"intro"', "segments[1].id", 6, "already at segments[0].id"),
        ('"Book a table."', '" "', "segments[1].instruction", 8, "no task"),
        ('"id": "task",', "", "segments[1].id", 5, "is missing"),
        ('["friction"]', '["fricton"]', "segments[2].talk.goals[0]", 12, 'mean "friction"'),
        ('["friction"]', '"friction"', "segments[2].talk.goals", 12, "square brackets"),
        ('"task"', "“task”", "", 6, "Curly quotes"),
        ('"task"', '"task”', "", 6, "Curly quotes"),
        ('"id": "task"', '“id”: "task"', "", 6, "Curly quotes"),
        ('"task",', '"task"', "", 7, "missing comma"),
        ('"task"', "task", "", 6, "in quotes"),
        ("Book a table", "Book\na table", "", 8, "line break"),
        ("  ]\n}\n", "  ]", "", 13, "ends before"),
    ],
)
def test_one_slip_gives_one_error_with_its_place_line_and_fix(old, new, place, line, says):
    [problem] = problems_in(edited(old, new))
    assert (problem.file, problem.place, problem.line) == ("s.json", place, line)
    assert says in str(problem)


def test_all_errors_come_at_once_in_the_order_of_the_file():
    text = edited('"task"', '"intro"').replace("420", "0").replace('["friction"]', '["x"]')
    assert [str(problem) for problem in problems_in(text)] == [
        's.json:6: segments[1].id: "intro" is already at segments[0].id. '
        "Give each an id of its own.",
        "s.json:10: segments[1].max_duration_s: 0 is too small. Use 1 or more.",
        's.json:12: segments[2].talk.goals[0]: No goal has the id "x". '
        'Add it to the top-level "goals".',
    ]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b" \n", "empty"),
        (b"// nothing", "no script"),
        (b"[]", "JSON object"),
        (b"{}", '"segments" is missing'),
        (b'{"segments": []}', "list is empty"),
        (b"segments:\n  - id: a", "not JSON"),
        (b"PK\x03\x04\x81\x8d", "known encoding"),
        (b"[" * 100_000, "nested"),
        (b'{"version": ' + b"9" * 5000 + b"}", "digits"),
        (b" " * (MAX_CHARACTERS + 1), "250,000"),
        (b"\xff" * (5 * MAX_CHARACTERS), "250,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_script_is_refused_with_the_cause(tmp_path, content, says):
    path = tmp_path / "s.json"
    path.write_bytes(content)
    with pytest.raises(ScriptError, match=says):
        load_script(path)


def test_a_script_of_exactly_the_limit_loads():
    assert parse_script(CLEAN.ljust(MAX_CHARACTERS), "s.json").warnings == ()


def test_a_folder_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(ScriptError, match="is a folder"):
        load_script(tmp_path)
    with pytest.raises(ScriptError, match=r"gone\.json: There is no such file"):
        load_script(tmp_path / "gone.json")


def test_the_study_is_named_after_its_file_unless_it_says_otherwise():
    study = parse_script(CLEAN, "studies/spring_Checkout v2.json").script.study
    assert (study.handle, study.title) == ("spring-checkout-v2", "Spring Checkout v2")
    study = parse_script(with_study(handle="tables", title="Ours"), "s.json").script.study
    assert (study.handle, study.title) == ("tables", "Ours")
    assert parse_script(CLEAN, "Café.json").script.study.handle == "cafe"


def test_names_that_do_not_fit_a_handle_stay_distinct_studies():
    names = ["調査1", "実験1", "調査", "___", "x" * 400 + "a", "x" * 400 + "b"]
    scripts = [parse_script(CLEAN, f"{name}.json").script for name in names]
    assert len({script.study.handle for script in scripts}) == len(names)
    assert all(Script.model_validate_json(s.model_dump_json()) == s for s in scripts)


def test_origins_are_spelled_as_browsers_send_them():
    text = with_study(origins=["HTTPS://Eat.test:443/", "http://[::1]:8000", "https://bücher.test"])
    assert parse_script(text, "s.json").script.study.origins == (
        "https://eat.test",
        "http://[::1]:8000",
        "https://xn--bcher-kva.test",
    )


@pytest.mark.parametrize("key", ["start_url", "completion_redirect"])
@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "eat.test", "https://", "http://a.test/\nb"]
)
def test_addresses_must_be_on_the_web(key, url):
    [problem] = problems_in(with_study(**{key: url}))
    assert problem.place == f"study.{key}"


def test_every_key_that_has_no_effect_is_named():
    warnings = parse_script(json.dumps(EVERY_KEY), "s.json").warnings
    assert {warning.place for warning in warnings} == {
        "defaults.voice",
        "defaults.system_prompt",
        "defaults.speak_submode",
        "experimental_capabilities.realtime_site_search",
        "segments[0].advance_when",
        "segments[1].talk",
        "segments[2].realtime_navigation",
        "segments[2].talk.tools",
    }
    assert all(warning.place.rpartition(".")[2] in warning.message for warning in warnings)


def test_tools_and_host_actions_need_their_targets():
    script = copy.deepcopy(EVERY_KEY)
    del script["segments"][1]["host_actions_on_enter"][0]["selector"]
    script["segments"][2]["talk"]["tools"][1]["server_url"] = "https://tools.test"
    assert [problem.place for problem in problems_in(json.dumps(script))] == [
        "segments[1].host_actions_on_enter[0].selector",
        "segments[2].talk.tools[1]",
    ]


def test_the_frozen_copy_reads_back_the_same():
    script = parse_script(json.dumps(EVERY_KEY), "s.json").script
    assert Script.model_validate_json(script.model_dump_json()) == script
    assert parse_script(script.model_dump_json(), "other.json").script == script


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


TEXT = st.text(max_size=5) | st.sampled_from(["\ud800", "\x1b[2J\n", "mcp", "url:", "http://["])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.just(10**400) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(range(len(list(slots(EVERY_KEY))))), ANYTHING)
def test_any_value_anywhere_is_stored_or_refused_in_printable_words(slot, value):
    values = copy.deepcopy(EVERY_KEY)
    holder, key = list(slots(values))[slot]
    holder[key] = value
    try:
        script = parse_script(json.dumps(values), "s.json").script
    except ScriptError as error:
        problems = error.problems
    else:
        assert Script.model_validate_json(script.model_dump_json()) == script
        return
    assert problems
    assert all(str(problem).isprintable() and problem.fix for problem in problems)
