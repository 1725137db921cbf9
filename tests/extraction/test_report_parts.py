import csv
import io
import json
import random
from dataclasses import replace

import pytest

from capture import events
from extraction.report import exports
from extraction.report.paths import OTHER, draw_paths
from extraction.report.people import People
from extraction.report.tasks import Attempt, rate
from tests.support.records import RecordBuilder


def person(id, label, source=None, host=None):
    builder = RecordBuilder().start(0, "debrief").say(1, "I use the mobile site at checkout.")
    builder.add(5, events.AssistantSaid("Why?", 6000, speaker=host))
    return replace(builder.build(id), participant=label, source=source)


PEOPLE = People(
    [
        person("a", "José Núñez (he/him)", host="Dr Ingrid Holm"),
        person("b", "Will Page"),
        person("c", "priya.nair@example.com"),
        person("d", None, source="checkout_interview_olga.vtt"),
        person("e", "mobile-3"),
        person("f", "田中 愛子"),
        person("g", "5f3c9a17be"),
        person("h", "Will Page"),
    ]
)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("I'm José Núñez.", "I'm [P1]."),
        ("jose's card, said NUNEZ", "[P1]'s card, said [P1]"),
        ("Thanks, Ingrid.", "Thanks, [interviewer]."),
        ("Will it load the page? Ask Will.", "Will it load the page? Ask [P2]."),
        ("Priya here, write to p.n@work.example.", "[P3] here, write to [email]."),
        ("Olga, in checkout_interview_olga.vtt", "[P4], in [P4]"),
        ("Checkout is slow on Mobile for mobile-3", "Checkout is slow on Mobile for [P5]"),
        ("私は田中です", "私は[P6]です"),
        ("My id is 5F3C9A17BE, he said", "My id is [P7], he said"),
    ],
)
def test_known_names_are_concealed_and_plain_words_are_not(said, shown):
    assert PEOPLE.conceal(said) == shown


@pytest.mark.parametrize(
    ("label", "source", "said", "shown"),
    [
        ("P1 (Maria Rossi)", None, "Maria, or Ms Rossi", "[P1], or Ms [P1]"),
        ("P1 - Maria Rossi", None, "I'm maria", "I'm [P1]"),
        (None, "MariaRossi.txt", "Maria, or Ms Rossi", "[P1], or Ms [P1]"),
        (None, "Call (Maria Rossi).txt", "on the maria rossi page", "on the [P1] page"),
        ("Mark Brown", None, "the mark brown page, a brown bag", "the [P1] page, a brown bag"),
        ("Mark", None, "I told Mark that it broke", "I told [P1] that it broke"),
        ("Mark", None, "I told Dr. Mark that", "I told Dr. [P1] that"),
        ("Will", None, "Hm. Will it load? “Will it?”", "Hm. Will it load? “Will it?”"),
        (
            "Maria - Billing Manager",
            None,
            "Maria's export and billing",
            "[P1]'s export and billing",
        ),
        ("Bo Chen/Checkout", None, "Bo at checkout", "[P1] at checkout"),
        ("Acme | Maria Rossi", None, "I'm maria, Ms Rossi of Acme", "I'm [P1], Ms [P1] of [P1]"),
        ("Acme Widgets – Maria (she/her)", None, "Ask maria, she knows", "Ask [P1], she knows"),
        ("Sales/Maria Rossi", None, "maria in Sales", "[P1] in Sales"),
        ("[Acme] Product Manager Maria Rossi", None, "Ask Maria", "Ask [P1]"),
        ("iPad (Mark)", None, "Mark could not mark it", "[P1] could not mark it"),
        ("राहुल शर्मा", None, "मैं राहुल हूँ।", "मैं [P1] हूँ।"),
    ],
)
def test_names_are_learnt_however_written_and_affiliations_are_not(label, source, said, shown):
    people = People([person("a", label, source, host="Ann Lee | Export Team")])
    assert people.conceal(said) == shown


def test_a_name_is_no_everyday_word_for_being_in_captions_without_capitals():
    said = "hi i'm maria from acme"
    record = replace(
        RecordBuilder().start(0, "debrief").say(1, said).build(), participant="Acme | Maria"
    )
    assert People([record]).conceal(said) == "hi i'm [P1] from [P1]"


def test_one_person_has_one_code():
    assert [PEOPLE.code(id) for id in "abh"] == ["P1", "P2", "P2"]


@pytest.mark.parametrize(  # Newcombe (1998), Statistics in Medicine 17, the score method
    ("count", "of", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_the_interval_is_wilsons(count, of, low, high):
    assert (rate(count, of).low, rate(count, of).high) == (low, high)


def attempts(*paths):
    return [Attempt(f"P{n}", "verified", 0, tuple(path), False) for n, path in enumerate(paths)]


def test_paths_count_people_and_tell_ways_back_from_jumps():
    picture = draw_paths(attempts("abababc", "abc", "ac"))
    assert [(stop.name, stop.people) for stop in picture.stops] == [("a", 3), ("b", 2), ("c", 3)]
    assert {(link.source + link.target, link.way, link.people) for link in picture.links} == {
        ("ab", "next", 2),
        ("bc", "next", 2),
        ("ac", "ahead", 1),
        ("ba", "back", 1),
    }


def test_the_picture_stays_phone_sized_however_people_wander():
    dice = random.Random(1)
    pages = [f"page {number}" for number in range(80)]
    picture = draw_paths(attempts(*(["in", *dice.sample(pages, 30), "out"] for _ in range(200))))
    names = [stop.name for stop in picture.stops]
    assert (names[:2], len(names), names[-1]) == (["in", "out"], 5, OTHER)
    assert {link.target for link in picture.links} == set(names[1:])
    assert picture.width < 440


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r =1", "＝1", "a;=1"])
@pytest.mark.parametrize("separator", ",;")
def test_a_cell_is_never_a_formula(text, separator):
    sheet = exports.as_csv(["a", "b"], [[text, text]])
    cells = [cell for row in csv.reader(io.StringIO(sheet), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.strip()[:1] in tuple("=+-@＝")]


def test_a_sheet_keeps_accents_quotes_and_numbers():
    sheet = exports.as_csv(["a"], [['Città, "già"', -1, None]]).encode()
    assert sheet == b"\xef\xbb\xbf" + 'a\r\n"Città, ""già""",-1,\r\n'.encode()


def test_captions_hold_what_was_heard_as_text_and_the_log_what_was_stored():
    builder = RecordBuilder().start(0, "debrief").say(3661.5, "wrong")
    builder.add(3662, events.TranscriptCorrected(3, "a --> <b>\n\nc & d", "researcher"))
    record = builder.ask(3670, "Why was that?", interrupted=True, heard="Why was").build()
    assert exports.transcript_vtt(record) == (
        "WEBVTT\n\n01:01:01.500 --> 01:01:03.500\n<v Participant>a --&gt; &lt;b&gt; c &amp; d</v>"
        "\n\n01:01:10.000 --> 01:01:13.000\n<v Interviewer>Why was</v>\n"
    )
    log = [json.loads(line) for line in exports.event_log(record).splitlines()]
    assert [line["id"] for line in log] == [1, 2, 3, 4, 5]
    assert log[2]["event"]["text"] == "wrong"
