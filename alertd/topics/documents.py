"""A story as the topic models see it: expected word counts, weighted characters, and an embedding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from alertd.records.evidence import Word
from alertd.records.stories import Content
from alertd.text.embedding import Vector, mean
from alertd.text.normalise import fold, pieces

Ids = NDArray[np.int64]
SCREEN = 1 << 32  # added to the ids of words that were read, not heard
SYMBOLS = 32
_SPACE = 26
_CODES = np.full(256, 31, np.uint8)  # anything else
_CODES[np.frombuffer(b"abcdefghijklmnopqrstuvwxyz", np.uint8)] = np.arange(26)
for _code, _characters in enumerate((b" ", b"0123456789", b".!?", b",;:", b"-'"), _SPACE):
    _CODES[np.frombuffer(_characters, np.uint8)] = _code


@lru_cache(maxsize=50_000)
def word_ids(text: str, language: str) -> tuple[int, ...]:
    """A hash of each piece's stem, so that models need no vocabulary in common. Numbers are all one word."""
    return tuple(crc32(b"0" if piece.key[0].isdigit() else piece.key.encode()) for piece in pieces(text, language))


def readings(words: Iterable[Word]) -> Iterable[tuple[str, float]]:
    """The best path in order, then every rival, each with its posterior."""
    return [*((word.text, word.confidence) for word in words), *(rival for word in words for rival in word.rivals)]


def expected_counts(words: Sequence[Word], language: str) -> dict[int, float]:
    """Equation 1 of the Wu paper: a word's count is the sum of the posteriors of its arcs."""
    counts: defaultdict[int, float] = defaultdict(float)
    for text, posterior in readings(words):
        for number in word_ids(text, language):
            counts[number] += posterior
    return counts


@dataclass(frozen=True)
class Bag:
    ids: Ids
    values: Vector

    @classmethod
    def of(cls, counts: dict[int, float]) -> Bag:
        return cls(np.fromiter(counts, np.int64, len(counts)), np.fromiter(counts.values(), np.float32, len(counts)))


@dataclass(frozen=True)
class Document:
    words: Sequence[Word]
    screen: Sequence[Word]
    vector: Vector
    language: str

    @classmethod
    def of(cls, content: Content, passages: slice = slice(None)) -> Document:
        """The whole story, or some of its passages with the text that was on the screen meanwhile."""
        chosen = content.passages[passages]
        whole = len(chosen) == len(content.passages)
        words = content.words if whole else content.words[chosen[0].first : chosen[-1].stop]
        lines = (
            line for line in content.screen if whole or (line.start <= words[-1].end and words[0].start <= line.end)
        )
        return cls(words, [word for line in lines for word in line.words], mean(chosen), content.language)

    @cached_property
    def bag(self) -> Bag:
        """Speech and screen text together."""
        return Bag.of(expected_counts([*self.words, *self.screen], self.language))

    @cached_property
    def bags(self) -> tuple[Bag, Bag]:
        """Speech, and screen text."""
        if not self.screen:
            return self.bag, Bag.of({})
        return Bag.of(expected_counts(self.words, self.language)), Bag.of(expected_counts(self.screen, self.language))

    @cached_property
    def characters(self) -> tuple[NDArray[np.uint8], Vector]:
        """Each character as one of 32 values, and the posterior of its word."""
        texts = [
            (f"{fold(text)} ".encode("ascii", "replace"), weight)
            for text, weight in readings([*self.words, *self.screen])
        ]
        codes = _CODES[np.frombuffer(b"".join(text for text, _ in texts), np.uint8)]
        return codes, np.repeat(np.array([weight for _, weight in texts], np.float32), [len(text) for text, _ in texts])
