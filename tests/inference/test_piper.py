import asyncio
import sys
import threading

import pytest
import soxr

from inference.files import ModelFiles
from inference.interfaces import MICROPHONE_RATE, ModelUnavailable
from inference.piper import PiperVoice
from tests.support.speech import to_pcm, to_samples, transcriber, voice


async def test_the_voice_says_the_words_even_inside_pipers_own_markup():
    pcm = await voice().synthesize("What were you [[looking for]] on that page?")
    resampled = to_pcm(soxr.resample(to_samples(pcm), voice().sample_rate, MICROPHONE_RATE))
    assert "looking for" in (await transcriber().transcribe(resampled, "en")).text


async def test_requests_share_one_synthesis_which_outlives_a_cancelled_waiter():
    first, second, third = (asyncio.create_task(voice().synthesize("Go on.")) for _ in range(3))
    await asyncio.sleep(0)
    first.cancel()
    assert await second
    assert await second is await third is await voice().synthesize("Go on.")


async def test_an_urgent_request_promotes_the_same_sentence_waiting_in_the_queue(monkeypatch):
    busy, rendered = threading.Event(), []
    monkeypatch.setattr(voice(), "_render", lambda sentence: rendered.append(sentence) or b"")
    voice()._worker.submit(busy.wait, urgent=True)
    requests = asyncio.gather(
        voice().synthesize("Later."),
        voice().synthesize("Sooner."),
        voice().synthesize("Sooner.", urgent=True),
    )
    await asyncio.sleep(0)
    busy.set()
    await requests
    assert rendered == ["Sooner.", "Later."]


async def test_the_cache_forgets_what_does_not_fit(monkeypatch):
    monkeypatch.setattr("inference.piper._CACHE_BYTES", 100)
    first, second = [await voice().synthesize("Yes.") for _ in range(2)]
    assert first is not second
    assert first == second, "the tests' voice must not vary"


def test_a_language_with_no_voice_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match="de-AT"):
        PiperVoice.load(ModelFiles(tmp_path), "de-AT")


def test_a_missing_extra_is_reported_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(ModelUnavailable, match="`voice` extra"):
        PiperVoice.load(ModelFiles(tmp_path), "en")
    assert not list(tmp_path.iterdir())
