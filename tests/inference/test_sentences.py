import pytest

from inference.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        [],
        ["Thanks.", "What happened next?", "Take your time!"],
        ["You said “Where is it? I give up.”", "What were you looking for?"],
        ['You said "No. Not that one" on the cart page.', "Why?"],
        ["You said 'It's gone. Where's the code?'", "What did you expect?"],
        ["It's the users' page.", "It isn't ours."],
        ["Pick a shop, e.g. Amazon or shop.example.com.", "Ask Dr. Lee about the £3.50 fee."],
        ['It is a 5" screen.', "Is that enough?"],
        ["ありがとう。", "次は？"],
    ],
)
def test_text_splits_only_between_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    assert split_sentences("Your task\r\n\r\nBuy a\nmug.") == ["Your task", "Buy a mug."]


@pytest.mark.parametrize("text", ["and then the basket, " * 80, "word " * 300, "x" * 1000])
def test_a_very_long_sentence_is_bounded_and_loses_nothing(text):
    pieces = split_sentences(text)
    assert max(map(len, pieces)) <= 240
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
