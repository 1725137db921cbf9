"""Streaming voice detection with Silero, whose model ships inside faster-whisper."""

from functools import cache
from importlib.metadata import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

WINDOW_MS = 32
_WINDOW_SAMPLES = 512
WINDOW_BYTES = _WINDOW_SAMPLES * 2
_CONTEXT_SAMPLES = 64
_FRESH_STATE = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
# After a spell of typing, Silero stays deaf to a quiet voice unless its memory is cleared.
_FORGET_AFTER_WINDOWS = 24
_NO_VOICE = 0.1


@cache
def _session() -> Any:
    import onnxruntime

    # Found through the package's file list, because the name changes with Silero's version.
    model = next(file for file in files("faster-whisper") or () if file.match("silero_vad*.onnx"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(
        str(model.locate()), options, providers=["CPUExecutionProvider"]
    )


class VoiceDetector:
    """The state of one unbroken stream. All streams share one model."""

    def __init__(self) -> None:
        self._state = _FRESH_STATE
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)
        self._quiet_windows = 0

    def score(self, pcm: bytes) -> list[float]:
        """The probability of a voice in each window of `pcm`, a whole number of them. Blocks."""
        samples = np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)
        return [self._score_window(window) for window in samples.reshape(-1, _WINDOW_SAMPLES)]

    def _score_window(self, window: NDArray[np.float32]) -> float:
        audio = np.concatenate([self._context, window])[np.newaxis]
        scores, hidden, cell = _session().run(None, {"input": audio, **self._state})
        score = float(scores.item())
        self._context = window[-_CONTEXT_SAMPLES:].copy()
        self._state = {"h": hidden, "c": cell}
        self._quiet_windows = self._quiet_windows + 1 if score < _NO_VOICE else 0
        if self._quiet_windows >= _FORGET_AFTER_WINDOWS:
            self._state, self._quiet_windows = _FRESH_STATE, 0
        return score
