"""Sentences as vectors, so that texts of like meaning lie close together, in any language."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from inference.files import ModelFiles, loading

Vectors = NDArray[np.float32]

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGINE = REPOSITORY.partition("/")[2]
DIMENSIONS = 384
MAX_TOKENS = 128
"""The length that the model was trained on. The rest of a longer text is ignored."""

_MAX_CHARS = 16 * MAX_TOKENS
_BATCH_TOKENS = 1024
_THREADS = 2
_START, _END, _UNKNOWN = 0, 2, 3


class Embedder(Protocol):
    @property
    def engine(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text. Blocks."""


class SentenceEncoder:
    """A multilingual MiniLM in int8. It may be shared between threads."""

    engine = ENGINE

    def __init__(self, model: Any, pieces: Any) -> None:
        self._model, self._pieces = model, pieces

    @staticmethod
    def fetch(files: ModelFiles) -> Path:
        """Blocks. The first call downloads 480 MB and converts it."""

        def build(destination: Path) -> None:
            from inference.encoder_conversion import convert

            convert(files, REPOSITORY, destination)

        return files.derive(f"{ENGINE}-int8", build)

    @classmethod
    def load(cls, files: ModelFiles) -> Self:
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        from inference.encoder_conversion import PIECES

        folder = cls.fetch(files)
        with loading(folder):
            model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=_THREADS)
            return cls(model, SentencePieceProcessor(model_file=str(folder / PIECES)))

    def embed(self, texts: Sequence[str]) -> Vectors:
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = [self._tokens(text) for text in row_of]
        vectors = np.empty((len(tokens), DIMENSIONS), np.float32)
        for rows in _batches(tokens):
            output = self._model.forward_batch([tokens[row] for row in rows])
            for row, states in zip(rows, np.asarray(output.last_hidden_state), strict=True):
                vectors[row] = states[: len(tokens[row])].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors[[row_of[text] for text in texts]]

    def _tokens(self, text: str) -> list[int]:
        pieces = self._pieces.encode(text[:_MAX_CHARS].encode(errors="replace"))
        # The model's vocabulary is SentencePiece's, moved up by one for a padding token.
        ids = (piece + 1 if piece else _UNKNOWN for piece in pieces[: MAX_TOKENS - 2])
        return [_START, *ids, _END]


def _batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Texts of like length go together, which wastes little on padding and bounds memory."""
    batch: list[int] = []
    for row in sorted(range(len(tokens)), key=lambda row: len(tokens[row])):
        if (len(batch) + 1) * len(tokens[row]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
