import numpy as np
import pytest

from inference.embeddings import DIMENSIONS
from tests.support.embeddings import encoder


def test_a_translation_lies_closer_than_another_subject():
    english, italian, weather = encoder().embed(
        ["I can't find the button", "Non trovo il pulsante", "It will rain tomorrow"]
    )
    assert english @ italian > 0.85
    assert english @ weather < 0.3


def test_rows_keep_their_order_whatever_shares_their_batch():
    texts = [f"step {n} " + "and so on " * (n * 7 % 12) for n in range(30)]
    together = encoder().embed([*texts, texts[3]])
    for row in (0, 3, 17, 29):
        # The space changes no token, and keeps the answer from coming out of memory.
        assert together[row] @ encoder().embed([texts[row] + " "])[0] > 0.99
    assert np.array_equal(encoder().embed([texts[17], "new", texts[0]])[::2], together[[17, 0]])
    assert np.array_equal(together[-1], together[3])


def test_any_text_gives_a_unit_vector():
    vectors = encoder().embed(["", "\x00", "\ud800", "word " * 50_000])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert encoder().embed([]).shape == (0, DIMENSIONS)
