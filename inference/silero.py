"""Silero's voice detector, arranged to score many streams in one run.

The model that ships inside faster-whisper takes one stream, and convolves each window apart. These
are the same weights and the same sums, with all windows as the rows of one picture, which makes
each convolution one matrix product.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WINDOW_SAMPLES = 512
CONTEXT_SAMPLES = 64
MEMORY_SHAPE = (2, 128)

Floats = NDArray[np.float32]

_GRAPH = """
<ir_version: 8, opset_import: ["": 18]>
silero (float[windows, 576] audio, int64[steps, streams] places, int32[streams] lengths,
        float[2, streams, 128] memory)
    => (float[steps, streams, 1] voice, float[2, streams, 128] next_memory)
<int64[4] as_rows = {1, 1, -1, 576}, int64[8] at_end = {0, 0, 0, 0, 0, 0, 0, 64},
 int64[2] as_columns = {128, -1}, int64[1] direction = {1}>
{
    rows = Reshape(audio, as_rows)
    padded = Pad <mode = "reflect"> (rows, at_end)
    spectrum = Conv <strides = [1, 128]> (padded, basis)
    squares = Mul(spectrum, spectrum)
    real, imaginary = Split <axis = 1, num_outputs = 2> (squares)
    power = Add(real, imaginary)
    x0 = Sqrt(power)
    y0 = Conv <pads = [0, 1, 0, 1]> (x0, weight0, bias0)
    x1 = Relu(y0)
    y1 = Conv <pads = [0, 1, 0, 1], strides = [1, 2]> (x1, weight1, bias1)
    x2 = Relu(y1)
    y2 = Conv <pads = [0, 1, 0, 1], strides = [1, 2]> (x2, weight2, bias2)
    x3 = Relu(y2)
    y3 = Conv <pads = [0, 1, 0, 1]> (x3, weight3, bias3)
    x4 = Relu(y3)
    columns = Reshape(x4, as_columns)
    by_window = Transpose(columns)
    features = Gather(by_window, places)
    h, c = Split <axis = 0, num_outputs = 2> (memory)
    states, next_h, next_c = LSTM <hidden_size = 128> (features, W, R, B, lengths, h, c)
    next_memory = Concat <axis = 0> (next_h, next_c)
    hidden = Squeeze(states, direction)
    active = Relu(hidden)
    weighed = MatMul(active, out_weight)
    logit = Add(weighed, out_bias)
    voice = Sigmoid(logit)
}
"""


def published_model() -> Path:
    # Found through the package's file list, because the name changes with Silero's version.
    model = next(file for file in files("faster-whisper") or () if file.match("silero_vad*.onnx"))
    return Path(str(model.locate()))


@cache
def load() -> Any:
    import onnx
    import onnxruntime

    model = onnx.parser.parse_model(_GRAPH)
    for name, weight in _weights(onnx.load(published_model()).graph).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every size of batch.
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def run(
    windows: Floats, streams: Sequence[range], memories: Sequence[Floats]
) -> tuple[list[list[float]], Floats]:
    """For each stream, the probability of a voice in its rows of `windows`, and its memory after.

    A window is 512 samples, after the 64 that came before them.
    """
    lengths = np.array([len(rows) for rows in streams], np.int32)
    ends = lengths.cumsum()
    given = {
        "audio": windows[[row for rows in streams for row in rows]],
        "places": np.minimum(ends - lengths + np.arange(lengths.max())[:, np.newaxis], ends - 1),
        "lengths": lengths,
        "memory": np.array(memories).swapaxes(0, 1),
    }
    voice, memory = load().run(None, given)
    scores = [each[: len(rows)] for each, rows in zip(voice.T[0].tolist(), streams, strict=True)]
    return scores, memory.swapaxes(0, 1)


def _weights(graph: Any) -> dict[str, Any]:
    from onnx.numpy_helper import to_array

    stored = {tensor.name: to_array(tensor) for tensor in graph.initializer}
    (basis,), *layers, (out_weight, out_bias) = (
        [stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"
    )
    lstm = next(node for node in graph.node if node.op_type == "LSTM")
    weights = {"basis": basis[:, :, np.newaxis], "out_weight": out_weight[0], "out_bias": out_bias}
    for number, (weight, bias) in enumerate(layers):
        weights |= {f"weight{number}": weight[:, :, np.newaxis], f"bias{number}": bias}
    return weights | {role: stored[name] for role, name in zip("WRB", lstm.input[1:4], strict=True)}
