import pytest

from studies.advice import advise
from studies.script import Script
from studies.wording import is_leading, is_stacked


def advice_on(task=None, debrief=None, spoken="Please begin.", **top):
    script = {
        "goals": [{"id": "g", "description": "Learn where people hesitate."}],
        "segments": [
            {"id": "intro", "mode": "speak", "speak_text": spoken},
            {"id": "task", "mode": "observe", "instruction": "Buy it.", "max_duration_s": 60}
            | (task or {}),
            {"id": "debrief", "mode": "talk"} | (debrief or {}),
        ],
    }
    return advise(Script.model_validate(script | top))


@pytest.mark.parametrize(
    ("change", "place", "says"),
    [
        ({"goals": []}, "segments[2].talk.goals", "no goals"),
        ({"task": {"max_duration_s": None}}, "segments[1].max_duration_s", "no time limit"),
        ({"spoken": "Tap the cart to begin."}, "segments[0].speak_text", "Tap the cart"),
        ({"task": {"advance_when": "url:/"}}, "segments[1].advance_when", "Every address"),
        ({"task": {"advance_when": "url:/a/*"}}, "segments[1].advance_when", "not a wildcard"),
        (
            {"task": {"advance_when": "url:/shop"}, "study": {"start_url": "https://a.test/shop"}},
            "segments[1].advance_when",
            "already matches",
        ),
        (
            {"task": {"instruction": None, "conductor_context": "Watch."}},
            "segments[1].instruction",
            "no task in view",
        ),
        ({"debrief": {"mode": "speak"}}, "goals[0]", "No talk segment pursues"),
        (
            {"debrief": {"talk": {"questions": ["Why?", "Wasn't that easy?"]}}},
            "segments[2].talk.questions[1]",
            "leading",
        ),
        (
            {"debrief": {"talk": {"questions": ["Who? Why?"]}}},
            "segments[2].talk.questions[0]",
            "two things",
        ),
        (
            {"debrief": {"talk": {"questions": ["Who?", "Why?"]}, "max_duration_s": 30}},
            "segments[2].max_duration_s",
            "too short",
        ),
    ],
)
def test_one_weakness_gives_one_piece_of_advice(change, place, says):
    [advice] = advice_on(**change)
    assert advice.place == place
    assert says in advice.message


@pytest.mark.parametrize(
    "task",
    [
        "Click the blue Checkout button.",
        "Find the cart, then press Pay.",
        "1. Open the Billing tab 2. Upgrade",
        "Pay by clicking on Buy now.",
        "Go to Settings > Billing and upgrade.",
        "Use the Export button to get a file.",
    ],
)
def test_a_task_that_names_the_controls_gives_away_the_clicks(task):
    [advice] = advice_on(task={"instruction": task})
    assert "gives away the clicks" in advice.message


@pytest.mark.parametrize(
    "task",
    [
        "Book a table. Press Done when you finish.",
        "When you finish, click the “Done” button.",
        "Use the Done button when you finish.",
        "Find a kitchen tap under $100.",
        "Find the latest press release.",
        "Feel free to click around.",
        "Order it for click and collect.",
        "Say what you expect before you click anything.",
        "Choose a dish from the menu and order it.",
        "Open the site in a new tab.",
    ],
)
def test_a_task_that_names_an_outcome_is_left_alone(task):
    assert advice_on(task={"instruction": task}) == []


@pytest.mark.parametrize(
    "question",
    [
        "Don’t you think the new design is better?",
        "Wouldn't it be easier with one page?",
        "That was confusing, wasn't it?",
        "You found it quickly, right?",
        "How easy was it to check out?",
        "How much did you love the new look?",
        "Was the checkout easy to use?",
        "Did you find that frustrating?",
        "Did you like it?",
        "Would you agree that it saves time?",
        "Why was the form so confusing?",
        "What do you think of our amazing new search?",
    ],
)
def test_leading_questions(question):
    assert is_leading(question)


@pytest.mark.parametrize(
    "question",
    [
        "What did you expect, and what did you see?",
        "Where did you look? Why there?",
        "What would you change and why?",
        "Did you see the price and did you trust it?",
        "Was it quick and easy?",
    ],
)
def test_stacked_questions(question):
    assert is_stacked(question)


@pytest.mark.parametrize(
    "question",
    [
        "How easy or difficult was that?",
        "Was that easy or hard?",
        "What, if anything, was confusing?",
        "What did you make of the terms and conditions?",
        "Why didn't you use the search?",
        "You went back and forth there. What was going on?",
        "You opened the cart twice, and what were you looking for?",
        "You said “this is easy, right? Isn't it?” What did you mean?",
        "On the cart page you said 'where's the code go?'. What were you looking for?",
        "Is there anything else that would be useful?",
        "What would you like to happen next?",
        "How do you handle that today?",
        "Walk me through the last time you did it.",
    ],
)
def test_neutral_single_questions(question):
    assert not is_leading(question)
    assert not is_stacked(question)
