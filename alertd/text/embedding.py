"""Sentence embeddings, in which texts on one subject lie close together whatever their language."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from alertd.inference.sessions import Session

Vector = NDArray[np.float32]
DIMENSIONS = 384
_LONGEST = 128  # tokens; the model was trained on no more


def unit(vectors: Vector) -> Vector:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def pack(vector: Vector) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: bytes) -> Vector:
    return np.frombuffer(packed, "<f2").astype(np.float32)


class Embedder:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._encoder = Session(folder / "encoder.onnx")

    def __call__(self, text: str) -> Vector:
        """A vector of length one. Capitals throughout, as in captions, would be split into single letters."""
        ids = self._tokenizer.encode(text.capitalize() if text.isupper() else text).ids
        return unit(self._encoder(ids=np.array([*ids[:-1][: _LONGEST - 1], ids[-1]], np.int64))[0])
