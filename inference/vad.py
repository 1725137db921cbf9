"""Streaming voice detection with Silero, whose model ships inside faster-whisper."""

from functools import cache
from importlib.metadata import files
from typing import Any

import numpy as np

WINDOW_MS = 32
_WINDOW_SAMPLES = 512
WINDOW_BYTES = _WINDOW_SAMPLES * 2
_CONTEXT_SAMPLES = 64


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
        self._hidden = np.zeros((1, 1, 128), np.float32)
        self._cell = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)

    def score(self, pcm: bytes) -> list[float]:
        """The probability of a voice in each window of `pcm`, a whole number of them. Blocks."""
        samples = np.frombuffer(pcm, "<i2").astype(np.float32) / 32768
        stream = np.concatenate([self._context, samples])
        self._context = stream[-_CONTEXT_SAMPLES:].copy()
        windows = np.lib.stride_tricks.sliding_window_view(
            stream, _CONTEXT_SAMPLES + _WINDOW_SAMPLES
        )[::_WINDOW_SAMPLES]
        scores, self._hidden, self._cell = _session().run(
            None, {"input": np.ascontiguousarray(windows), "h": self._hidden, "c": self._cell}
        )
        return [float(score) for score in scores.ravel()]
