import pytest

from inference.files import ModelFiles
from inference.interfaces import ModelUnavailable
from inference.whisper import WhisperTranscriber, default_model, tidy
from tests.support.speech import noise, silence, speak, transcriber


async def test_speech_is_transcribed_with_how_finished_it_sounds():
    sentence = speak("I was looking for the delivery price.")
    whole = await transcriber().transcribe(sentence, "en-GB")
    part = await transcriber().transcribe(sentence[: len(sentence) // 2], "en-GB")
    assert whole.text == "I was looking for the delivery price."
    assert whole.finality > 0.5 > part.finality


@pytest.mark.parametrize("pcm", [silence(2), noise(2, volume=0.05)], ids=["silence", "noise"])
async def test_audio_with_no_speech_gives_no_text(pcm):
    assert (await transcriber().transcribe(pcm, "en")).text == ""


async def test_more_audio_than_whisper_can_take_is_refused():
    with pytest.raises(ValueError, match="at most 30 s"):
        await transcriber().transcribe(silence(31), "en")


def test_an_english_model_refuses_another_language():
    assert default_model("EN_us").endswith(".en")
    assert not default_model("pt-BR").endswith(".en")
    with pytest.raises(ModelUnavailable, match="pt-BR"):
        transcriber().check_language("pt-BR")


def test_damaged_weights_are_reported_with_their_folder(tmp_path):
    source = tmp_path / "openai/whisper-base.en"
    source.mkdir(parents=True)
    for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors"):
        (source / name).write_text("<html>")
    with pytest.raises(ModelUnavailable, match=r"whisper-base\.en: .*Delete that folder"):
        WhisperTranscriber.load(ModelFiles(tmp_path), "base.en")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (" [BLANK_AUDIO]", ""),
        ("(keyboard clicking) Where is it?", "Where is it?"),
        ("I can't find it. " * 9, "I can't find it."),
        ("No, no, no, not that.", "No, no, no, not that."),
        ("It was 1,000,000,000,000,000,000,000.", "It was 1,000,000,000,000,000,000,000."),
    ],
)
def test_captions_and_loops_go_but_real_repetition_stays(written, kept):
    assert tidy(written) == kept
