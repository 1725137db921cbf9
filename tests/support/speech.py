"""Synthetic participants' speech, and the real local models loaded once for a whole test run."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import soxr

from inference.files import ModelFiles
from inference.interfaces import MICROPHONE_RATE
from inference.piper import PiperVoice, fetch_voice
from inference.whisper import WhisperTranscriber, default_model

PARTICIPANT = "en_US-john-medium"
ASSISTANT = "en_US-ljspeech-medium"


def model_files():
    folder = os.environ.get("THINKALOUD_MODELS")
    return ModelFiles(Path(folder) if folder else None)


@cache
def transcriber():
    return WhisperTranscriber.load(model_files(), default_model("en"))


@cache
def voice():
    return PiperVoice.load(steady_models(), "en")


def steady_models():
    """The same models, but the assistant's voice says a sentence in the same way every time."""
    home = model_files().folder.absolute()
    model = fetch_voice(ModelFiles(home), ASSISTANT)

    def build(folder):
        for shared in ("derived", ".locks"):
            (home / shared).mkdir(exist_ok=True)
            (folder / shared).symlink_to(home / shared)
        link = folder / model.relative_to(home)
        link.parent.mkdir(parents=True)
        link.symlink_to(model)
        settings = json.loads(model.with_suffix(".onnx.json").read_bytes())
        settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
        link.with_suffix(".onnx.json").write_text(json.dumps(settings))

    return ModelFiles(ModelFiles(home / "test-speech").derive("steady-models", build))


def speak(text, *, speaker=PARTICIPANT, volume=0.5):
    """16 kHz PCM. Piper's randomness is off, so the same text sounds the same on every run."""

    def record(folder):
        (folder / "speech.pcm").write_bytes(_synthesize(text, speaker))

    key = hashlib.sha256(f"{speaker} {text}".encode()).hexdigest()[:24]
    folder = ModelFiles(model_files().folder / "test-speech").derive(key, record)
    return to_pcm(to_samples((folder / "speech.pcm").read_bytes()) * volume)


def silence(seconds):
    return bytes(2 * round(seconds * MICROPHONE_RATE))


def noise(seconds, volume=0.01, seed=0):
    return to_pcm(np.random.default_rng(seed).normal(0, volume, round(seconds * MICROPHONE_RATE)))


def mix(*tracks):
    """All tracks sounding together, for as long as the longest."""
    total = np.zeros(max(map(len, tracks)) // 2)
    for track in tracks:
        total[: len(track) // 2] += to_samples(track)
    return to_pcm(total)


def to_samples(pcm):
    return np.frombuffer(pcm, "<i2").astype(np.float32) / 32768


def to_pcm(samples):
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


@cache
def _piper(speaker):
    import piper

    return piper.PiperVoice.load(fetch_voice(model_files(), speaker))


def _synthesize(text, speaker):
    import piper

    model = _piper(speaker)
    steady = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
    rate = model.config.sample_rate
    breath = np.zeros(rate // 10, np.float32)
    parts = [
        p for chunk in model.synthesize(text, steady) for p in (chunk.audio_float_array, breath)
    ]
    return to_pcm(soxr.resample(np.concatenate(parts[:-1]), rate, MICROPHONE_RATE))
