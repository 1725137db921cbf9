"""Says what each passage of an interview expresses, and about what.

A linear model reads a passage's words and its embedding. A second then revises the odds of
trouble from the passages around it and the pause before it. `python -m training.classifier` makes
the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from extraction.cards import TargetSurface
from extraction.features import Passage, buckets_of
from inference.embeddings import Vectors

Label = Literal[
    "plain",
    "trouble",
    "blocked",
    "wish",
    "workaround",
    "recovery",
    "criterion",
    "rejection",
    "emotion",
    "decision",
    "approval",
]
LABELS: tuple[Label, ...] = get_args(Label)
SURFACES: tuple[TargetSurface, ...] = get_args(TargetSurface)[:3]
TROUBLE = [LABELS.index("trouble"), LABELS.index("blocked")]
WEIGHTS_FILE = Path(__file__).with_name("classifier.npz")

SURE = 0.5
"""What any label but trouble needs. Trouble's threshold is chosen in training."""
_SURE_OF_SURFACE = 0.7

Matrix = NDArray[np.floating]


@dataclass(frozen=True)
class Verdict:
    label: Label
    probability: float
    surface: TargetSurface


@dataclass(frozen=True)
class Classifier:
    """The columns of `words`, `meaning` and `bias` are the labels, then the surfaces."""

    words: Matrix
    meaning: Matrix
    bias: Matrix
    context: Matrix
    threshold: float

    def judge(self, passages: Sequence[Passage], vectors: Vectors) -> list[Verdict]:
        """`passages` are one interview's, in order, and `vectors` their embeddings."""
        if not passages:
            return []
        labels, surfaces = self.alone(passages, vectors)
        trouble = 1 / (1 + np.exp(-surroundings(passages, labels) @ self.context))
        return [self._verdict(*each) for each in zip(labels, trouble, surfaces, strict=True)]

    def alone(self, passages: Sequence[Passage], vectors: Vectors) -> tuple[Matrix, Matrix]:
        """The probabilities of the labels and of the surfaces, for each passage by itself."""
        scores = np.array([self.words[buckets_of(p)].sum(axis=0, dtype=float) for p in passages])
        scores += vectors @ self.meaning + self.bias
        return softmax(scores[:, : len(LABELS)]), softmax(scores[:, len(LABELS) :])

    def _verdict(self, labels: Matrix, trouble: float, surfaces: Matrix) -> Verdict:
        best = int(labels.argmax())
        label, probability = LABELS[best], float(labels[best])
        if label in ("plain", "trouble", "blocked") or probability < SURE:
            if trouble < self.threshold:
                label, probability = "plain", float(1 - trouble)
            else:
                blocked = label == "blocked" and probability >= SURE
                label, probability = "blocked" if blocked else "trouble", float(trouble)
        return Verdict(label, probability, _surface(surfaces))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{**vars(self), "words": self.words.astype(np.float16)})


@cache
def shipped() -> Classifier:
    with np.load(WEIGHTS_FILE) as saved:
        matrices = (saved[name] for name in ("words", "meaning", "bias", "context"))
        return Classifier(*matrices, threshold=float(saved["threshold"]))  # type: ignore[misc]


def surroundings(passages: Sequence[Passage], labels: Matrix) -> Matrix:
    """A row for each passage: its own odds of trouble, its neighbours', and its timing."""
    trouble = labels[:, TROUBLE].sum(axis=1).clip(1e-4, 1 - 1e-4)
    way_out = labels[:, [LABELS.index("recovery"), LABELS.index("workaround")]].sum(axis=1)
    joined = np.array([passage.continues for passage in passages[1:]], float)

    def before(values: Matrix) -> Matrix:
        return np.append(0, values[:-1] * joined)

    def after(values: Matrix) -> Matrix:
        return np.append(values[1:] * joined, 0)

    return np.column_stack(
        [
            np.log(trouble / (1 - trouble)),
            before(trouble),
            after(trouble),
            before(before(trouble)) + after(after(trouble)),
            after(way_out),
            [passage.after_pause for passage in passages],
            np.ones(len(passages)),
        ]
    )


def softmax(scores: Matrix) -> Matrix:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _surface(probabilities: Matrix) -> TargetSurface:
    best = int(probabilities.argmax())
    sure = best == 0 or probabilities[best] >= _SURE_OF_SURFACE
    return SURFACES[best] if sure else "ambiguous_needs_review"
