"""How far the subject changes across the gap between two sentences."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from alertd.stories.sentences import Sentence
from alertd.text.embedding import mean, unpack
from alertd.text.language import zipf
from alertd.text.normalise import pieces

_NEAR = 25.0  # seconds


@lru_cache(maxsize=2000)
def telling_words(text: str, language: str) -> dict[str, float]:
    """Stems, each weighed by its rarity."""
    weights = (
        (piece.key, 5.3 - zipf(piece.written, language)) for word in text.split() for piece in pieces(word, language)
    )
    return {key: weight for key, weight in weights if weight > 0 and len(key) > 2}


def _carried_over(left: Sequence[Sentence], right: Sequence[Sentence], language: str) -> float:
    """The share of the telling words on the right that are also on the left."""
    known = {key for sentence in left for key in telling_words(sentence.text, language)}
    new = {key: weight for sentence in right for key, weight in telling_words(sentence.text, language).items()}
    return (sum(weight for key, weight in new.items() if key in known) + 0.4) / (sum(new.values()) + 2)


def _links(rows: Sequence[Sentence], columns: Sequence[Sentence]) -> np.ndarray:
    left, right = (np.array([unpack(s.passage.vector) for s in side]) for side in (rows, columns))
    return np.asarray(left @ right.T)


def similarity(left: Sequence[Sentence], right: Sequence[Sentence]) -> float:
    return float(mean([s.passage for s in left]) @ mean([s.passage for s in right]))


def cues(left: Sequence[Sentence], right: Sequence[Sentence], language: str) -> dict[str, float]:
    """Each is near zero for an ordinary gap within a story, and positive where the subject changes."""
    near = [s for s in left if s.end > left[-1].end - _NEAR]
    first, last = right[:1], left[-1:]
    found = {
        "subject_near": 5 * (0.55 - similarity(near, right)),
        "subject_far": 5 * (0.6 - similarity(left, right)),
        "subject_unlinked": 5 * (0.5 - float(_links(near, right).max())),
        "words_new": 5 * (0.5 - _carried_over(left, right, language) ** 0.5),
        "words_new_first": 5 * (0.5 - _carried_over(left, first, language) ** 0.5),
        "words_dropped": 5 * (0.35 - _carried_over(right, near, language) ** 0.5),
    }
    if len(right) > 1:  # the first sentence of a story belongs with what follows it, and the last with what came before
        found["first_leans_right"] = 5 * (similarity(first, right[1:]) - similarity(near, first))
        found["first_words_recur"] = 5 * (_carried_over(right[1:], first, language) ** 0.5 - 0.35)
    if len(left) > 1:
        found["last_leans_left"] = 5 * (similarity(left[:-1], last) - similarity(last, right))
    return found
