"""Synthetic interview answers, with a pause in mid-sentence."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import piper
import soxr
from numpy.typing import NDArray

from inference.files import ModelFiles
from inference.interfaces import MICROPHONE_RATE
from inference.piper import fetch_voice

Samples = NDArray[np.float32]

_SPEAKERS = ("en_US-john-medium", "en_US-ljspeech-medium")
_STEADY = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
_FADE_SAMPLES = MICROPHONE_RATE * 20 // 1000
_ROOM_NOISE = 0.001


@dataclass(frozen=True)
class Speech:
    """Speech up to the moment that a silence begins."""

    text: str
    samples: Samples

    def followed_by_silence(self, silence_ms: int) -> bytes:
        samples = np.pad(self.samples * 0.5, (0, silence_ms * MICROPHONE_RATE // 1000))
        room = np.random.default_rng(0).normal(0, _ROOM_NOISE, len(samples))
        return ((samples + room) * 32767).astype("<i2").tobytes()

    @property
    def end_ms(self) -> int:
        return len(self.samples) * 1000 // MICROPHONE_RATE


class Answers:
    def __init__(self, files: ModelFiles, name: str) -> None:
        voices = [
            piper.PiperVoice.load(fetch_voice(files, speaker), include_alignments=True)
            for speaker in _SPEAKERS
        ]
        text = (Path(__file__).parent / "data" / f"answers-{name}.txt").read_text("utf-8")
        self._answers = [
            (voices[i % len(voices)], line) for i, line in enumerate(text.splitlines())
        ]

    def spliced(self, each: int) -> Iterator[Speech]:
        """The whole sentence is spoken, and stopped at a word boundary chosen at random."""
        for voice, text in self._answers:
            samples, boundaries = _say(voice, text)
            for index in _choose(range(len(boundaries)), each, text):
                part = samples[: boundaries[index]].copy()
                part[-_FADE_SAMPLES:] *= np.linspace(1, 0, _FADE_SAMPLES)
                yield Speech(f"{text} [boundary {index + 1}]", _trim(part))

    def trailing(self, each: int) -> Iterator[Speech]:
        """Only the words before the pause are spoken, slowing into it as before a comma."""
        for voice, text in self._answers:
            words = text.split()
            for count in _choose(range(1, len(words)), each, text[::-1]):
                part = " ".join(words[:count]).rstrip(",") + ","
                yield Speech(part, _trim(_say(voice, part)[0]))


def _choose(places: range, count: int, seed: str) -> list[int]:
    return random.Random(seed).sample(places, min(count, len(places)))


def _say(voice: piper.PiperVoice, text: str) -> tuple[Samples, list[int]]:
    """The audio, and the sample at which each word but the last ends."""
    (chunk,) = voice.synthesize(text, _STEADY, include_alignments=True)
    assert chunk.phoneme_alignments, "Piper reported no word boundaries: is onnx installed?"
    boundaries, position = [], 0
    for phoneme in chunk.phoneme_alignments:
        position += phoneme.num_samples
        if phoneme.phoneme == " ":
            boundaries.append(int(position) * MICROPHONE_RATE // chunk.sample_rate)
    return soxr.resample(chunk.audio_float_array, chunk.sample_rate, MICROPHONE_RATE), boundaries


def _trim(samples: Samples) -> Samples:
    return samples[: np.flatnonzero(np.abs(samples) > 0.02)[-1] + 1]
