"""Fits the classifier's two stages and chooses its threshold."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from extraction.classifier import (
    LABELS,
    SURFACES,
    TROUBLE,
    Classifier,
    Matrix,
    softmax,
    surroundings,
)
from extraction.features import BUCKETS, buckets_of
from inference.embeddings import DIMENSIONS, Embedder, Vectors
from training.corpus import Example

FOLDS = 4
PENALTY = 2.0
MEANING_SCALE = 4.0
"""Embeddings have unit length, where a passage has dozens of words and word runs."""
_MAX_STEPS = 150

Session = Sequence[Example]


class RememberingEmbedder:
    """Every fold embeds the same texts."""

    def __init__(self, embedder: Embedder) -> None:
        self.engine, self._embedder = embedder.engine, embedder
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._known]
        self._known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._known[text] for text in texts]).reshape(-1, DIMENSIONS)


def train(sessions: Sequence[Session], answers: Session, embedder: Embedder) -> Classifier:
    """The second stage and the threshold learn from sessions that the first had not seen."""
    rows, examples = [], []
    for fold in range(FOLDS):
        rest = [e for i, session in enumerate(sessions) if i % FOLDS != fold for e in session]
        model = fit_passages([*rest, *answers], embedder)
        for session in sessions[fold::FOLDS]:
            passages = [example.passage for example in session]
            labels, _ = model.alone(passages, embedder.embed([p.text for p in passages]))
            rows.append(surroundings(passages, labels))
            examples += session
    around = np.vstack(rows)
    troubled = np.array([any(LABELS[i] in e.labels for i in TROUBLE) for e in examples])
    weights = np.array([example.weight for example in examples])
    sides = _fit_softmax(around, np.column_stack([~troubled, troubled]), weights)
    context = sides[:, 1] - sides[:, 0]
    threshold = _best_threshold(1 / (1 + np.exp(-around @ context)), troubled, weights)
    return replace(
        fit_passages([*examples, *answers], embedder), context=context, threshold=threshold
    )


def fit_passages(examples: Session, embedder: Embedder) -> Classifier:
    examples = [form for example in examples for form in _as_written_and_as_captioned(example)]
    buckets = [buckets_of(example.passage) for example in examples]
    used, columns = np.unique(np.concatenate(buckets), return_inverse=True)
    starts = np.cumsum([0, *map(len, buckets)])
    words = sparse.csr_array((np.ones(len(columns)), columns, starts))
    meaning = MEANING_SCALE * embedder.embed([example.passage.text for example in examples])
    inputs = _Inputs(words, np.column_stack([meaning, np.ones(len(examples))]))
    weights = np.array([example.weight for example in examples])
    labels = np.array([[label in example.labels for label in LABELS] for example in examples])
    surfaces = np.eye(len(SURFACES), dtype=bool)[[example.surface for example in examples]]
    fitted = np.hstack(
        [
            _fit_softmax(inputs, labels, weights * _rarity(labels)),
            _fit_softmax(inputs, surfaces, weights * _rarity(surfaces)),
        ]
    )
    by_bucket = np.zeros((BUCKETS, fitted.shape[1]))
    by_bucket[used] = fitted[: len(used)].round(2)  # Finer digits would only swell the file.
    return Classifier(by_bucket, MEANING_SCALE * fitted[len(used) : -1], fitted[-1], np.empty(0), 1)


def _as_written_and_as_captioned(example: Example) -> list[Example]:
    """Automatic captions have no capitals or punctuation, not even question marks."""
    if len(example.labels) > 1:
        return [example]
    bare = re.sub(r"[.,?!\"¿]", "", example.passage.text.lower())
    half = replace(example, weight=example.weight / 2)
    return [half, replace(half, passage=replace(example.passage, text=bare))]


def _rarity(allowed: Matrix) -> Matrix:
    """More weight for a class with few examples, which would otherwise never be chosen."""
    exact = allowed.sum(axis=1) == 1
    counts = allowed[exact].sum(axis=0).clip(min=1)
    boost = np.sqrt(np.sort(counts)[-2:].mean() / counts).clip(1, 5)
    return np.where(exact, allowed @ boost, 1)


class _Inputs:
    """Sparse and dense columns side by side, each multiplied in the way that is fast for it."""

    def __init__(self, words: sparse.csr_array, dense: Matrix) -> None:
        self._words, self._dense = words, dense
        self.shape = (words.shape[0], words.shape[1] + dense.shape[1])

    def __matmul__(self, weights: Matrix) -> Matrix:
        split = self._words.shape[1]
        return self._words @ weights[:split] + self._dense @ weights[split:]

    def __rmatmul__(self, errors: Matrix) -> Matrix:
        return np.hstack([errors @ self._words, errors @ self._dense])

    __array_ufunc__ = None  # Makes numpy defer to __rmatmul__.


def _fit_softmax(inputs: Matrix | _Inputs, allowed: Matrix, weights: Matrix) -> Matrix:
    """Logistic regression that is content with any of an example's allowed classes."""
    shape = (inputs.shape[1], allowed.shape[1])

    def loss(flat: Matrix) -> tuple[float, Matrix]:
        predicted = softmax(inputs @ flat.reshape(shape))
        right = (predicted * allowed).sum(axis=1, keepdims=True)
        errors = (predicted - predicted * allowed / right) * weights[:, None]
        cost = -weights @ np.log(right[:, 0]) + PENALTY / 2 * flat @ flat
        return cost, (errors.T @ inputs).T.ravel() + PENALTY * flat

    options = {"maxiter": _MAX_STEPS, "ftol": 1e-5, "maxcor": 5}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape)


def _best_threshold(predicted: Matrix, troubled: Matrix, weights: Matrix) -> float:
    def f1(threshold: float) -> float:
        flagged = predicted >= threshold
        return 2 * weights @ (flagged & troubled) / (weights @ flagged + weights @ troubled)

    return max((step / 100 for step in range(20, 81, 2)), key=f1)
