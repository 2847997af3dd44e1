"""Proposes the spans of a transcript that look or sound roughly like a watched name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from alertd.records.evidence import Word
from alertd.text.language import EVERYDAY, zipf
from alertd.text.normalise import pieces
from alertd.text.sound import letters, sound_key
from alertd.text.words import bare, ends_sentence

LEAST_LIKENESS = 0.6
_LONGEST_PAUSE = 0.5  # seconds, inside a name
_PER_WORD = 2  # caps the checks for each second of speech, however many names are watched
_SPANS_AT_ONCE = 500


@dataclass(frozen=True)
class Candidate:
    spelling: str
    first: int  # index of its first word, and of the one after its last
    stop: int
    heard: str
    likeness: float


class Names:
    """Spellings, indexed by their letters and their sound."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self.spellings = spellings
        self.most_words = 1 + max((len(pieces(name, "en")) for name in spellings), default=0)
        self._letters = [letters(name) for name in spellings]
        self._sounds = [sound_key(name) for name in spellings]

    def likeness(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """From 0 to 1, with a row for each text and a column for each name."""
        return self.compare([letters(text) for text in texts], [sound_key(text) for text in texts])

    def compare(self, spelled: Sequence[str], sounds: Sequence[str]) -> NDArray[np.float32]:
        by_letter = cdist(spelled, self._letters, scorer=Indel.normalized_similarity)
        return np.asarray((by_letter + cdist(sounds, self._sounds, scorer=Indel.normalized_similarity)) / 2, np.float32)


@lru_cache(maxsize=4)
def index(spellings: tuple[str, ...]) -> Names:
    return Names(spellings)


def _bare_name(words: Sequence[Word]) -> str:
    return bare(" ".join(bare(word.text) for word in words).removesuffix("'s"))


def commonness(heard: str, language: str) -> float:
    """The Zipf frequency of the rarest word."""
    return min((zipf(part.written, language) for part in pieces(heard, language)), default=7.0)


def _spans(words: Sequence[Word], most: int) -> Iterator[tuple[int, int, str, str]]:
    """First and stop, letters, and sound key."""
    texts = [bare(word.text).removesuffix("'s") for word in words]
    joins = [not ends_sentence(a.text) and b.start - a.end <= _LONGEST_PAUSE for a, b in pairwise(words)] + [False]
    for first in range(len(words)):
        spelled = sound = ""
        for last in range(first, min(first + most, len(words))):
            spelled, sound = spelled + letters(texts[last]), sound + sound_key(texts[last]).removeprefix(sound[-1:])
            yield first, last + 1, spelled, sound
            if not joins[last]:
                break


def _bar(words: Sequence[Word], heard: str, language: str) -> float:
    """The likeness needed.

    Everyday words that the model is sure of are seldom a name, unless they sound just like it.
    """
    everyday = commonness(heard, language) >= EVERYDAY
    sure = min(word.confidence for word in words) >= 0.95
    capital = not bare(words[0].text).islower()
    return LEAST_LIKENESS + 0.08 * everyday + 0.08 * sure + 0.08 * (not capital)


def propose(words: Sequence[Word], names: Names, language: str) -> list[Candidate]:
    """Best first. A word that already spells a name needs no check for it."""
    if not names.spellings:
        return []
    spans = list(_spans(words, max(3, names.most_words)))
    found: list[Candidate] = []
    for at in range(0, len(spans), _SPANS_AT_ONCE):
        firsts, stops, spelled, sounds = zip(*spans[at : at + _SPANS_AT_ONCE], strict=True)
        likeness = names.compare(spelled, sounds)
        for row in np.flatnonzero(likeness.max(axis=1) >= LEAST_LIKENESS).tolist():
            span = words[firsts[row] : stops[row]]
            heard = _bare_name(span)
            for column in np.flatnonzero(likeness[row] >= _bar(span, heard, language)).tolist():
                found.append(
                    Candidate(names.spellings[column], firsts[row], stops[row], heard, float(likeness[row, column]))
                )
    found.sort(key=lambda candidate: -candidate.likeness)
    taken: dict[int, list[str]] = {}
    chosen = []
    for candidate in found:
        places = [taken.setdefault(place, []) for place in range(candidate.first, candidate.stop)]
        if all(len(place) < _PER_WORD and candidate.spelling not in place for place in places):
            for place in places:
                place.append(candidate.spelling)
            if _plain(candidate.heard, language) != _plain(candidate.spelling, language):
                chosen.append(candidate)
    return chosen


def _plain(text: str, language: str) -> list[str]:
    return [part.plain for part in pieces(text, language)]
