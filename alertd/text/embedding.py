"""Sentence embeddings, in which texts on one subject lie close together whatever their language."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from alertd.inference.sessions import Session
from alertd.records.evidence import Passage, Word
from alertd.text.words import sentences, text_of

Vector = NDArray[np.floating[Any]]
DIMENSIONS = 384
_PASSAGE = 40  # words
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

    def sentences(self, words: Sequence[Word]) -> tuple[Passage, ...]:
        return tuple(Passage(first, stop, pack(self(text_of(words[first:stop])))) for first, stop in sentences(words))


def mean(passages: Sequence[Passage]) -> Vector:
    """The direction of some passages together. A longer one counts for more, though not in proportion."""
    weighted = [(passage.stop - passage.first) ** 0.5 * unpack(passage.vector) for passage in passages]
    return unit(np.sum(weighted, axis=0)) if weighted else np.zeros(DIMENSIONS, np.float32)


def pooled(parts: Sequence[Passage]) -> tuple[Passage, ...]:
    """Consecutive sentences joined into passages of some forty words or more."""
    groups: list[list[Passage]] = []
    for part in parts:
        if not groups or (part.first - groups[-1][0].first >= _PASSAGE and parts[-1].stop - part.first >= _PASSAGE / 2):
            groups.append([])
        groups[-1].append(part)
    return tuple(Passage(group[0].first, group[-1].stop, pack(mean(group))) for group in groups)
