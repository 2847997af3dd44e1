"""From an encoded block to a lattice, with guards against the model's habits: holes, drift and invented words."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise
from math import exp

import numpy as np

from alertd.audio.spectra import Floats
from alertd.records.lattice import Arc, Lattice
from alertd.speech.beam import search
from alertd.speech.lattice import best_path
from alertd.speech.model import SpeechModel
from alertd.speech.scorer import Scorer
from alertd.speech.utterance import Utterance
from alertd.text.language import zipf
from alertd.text.words import bare

SILENCE = Lattice(1, ())
_HOLE = 15  # steps of speech without a word: 1.2 s
_REAL_SPEECH = -1.8  # mean log probability of a word; words forced out of music lie far below
_FILLERS = frozenset(["yeah", "okay", "oh", "mm", "mm-hmm", "hmm", "uh", "um", "ah"])  # its reading of faint noise
_SCRIPTS = {"bg": "CYRILLIC", "ru": "CYRILLIC", "uk": "CYRILLIC", "el": "GREEK"}
_WRONG_SCRIPT, _WRONG_LANGUAGE = -20.0, -3.0


def _scripts(text: str) -> list[str]:
    return [unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha()]


@cache
def _bias(model: SpeechModel, script: str, language: str | None) -> Floats:
    """Against Greek and Cyrillic in other speech, and against English function words in another language."""
    bias = np.zeros(len(model.pieces), np.float32)
    for token, piece in enumerate(model.pieces):
        word = piece.strip()
        if set(_scripts(word)) - {script, "LATIN"}:
            bias[token] = _WRONG_SCRIPT
        elif (
            language
            and piece.startswith(" ")
            and len(word) > 2
            and zipf(word, "en") > max(6.3, zipf(word, language) + 1.5)
        ):
            bias[token] = _WRONG_LANGUAGE
    return bias


def _spoken(lattice: Lattice) -> list[Arc]:
    return [arc for arc in best_path(lattice) if arc.word]


def _meant(lattice: Lattice) -> list[Arc]:
    return [arc for arc in _spoken(lattice) if bare(arc.word).lower() not in _FILLERS]


def _holes(utterance: Utterance, words: list[Arc]) -> list[slice]:
    edges = [(0, 0), *((utterance.step(w.start), utterance.step(w.end)) for w in words), (len(utterance.speech), 0)]
    gaps = (slice(before[1], after[0]) for before, after in pairwise(edges))
    return [gap for gap in gaps if utterance.speech[gap].sum() >= _HOLE]


def _is_speech(utterance: Utterance, words: list[Arc], hole: slice) -> bool:
    scores = [word.score for word in words if hole.start <= utterance.step(word.start) < hole.stop]
    return len(scores) >= 3 and float(np.mean(scores)) > _REAL_SPEECH


def _without_holes(scorer: Scorer, bias: Floats | None) -> Lattice:
    """Searches again with a cost on silence, and keeps the result where it reads as real speech."""
    utterance, lattice = scorer.utterance, search(scorer, bias)
    holes = _holes(utterance, _spoken(lattice))
    if not holes:
        return lattice
    forced = search(scorer, bias, utterance.speech)
    empty = [hole for hole in holes if not _is_speech(utterance, _spoken(forced), hole)]
    if len(empty) in (0, len(holes)):
        return lattice if empty else forced
    insist = utterance.speech.copy()
    for hole in empty:
        insist[hole] = False
    return search(scorer, bias, insist)


def recognise(model: SpeechModel, utterance: Utterance, language: str | None) -> Lattice:
    scorer = Scorer(model, utterance)
    bias = _bias(model, _SCRIPTS.get(language, "LATIN"), language) if language else None
    lattice = _without_holes(scorer, bias)
    scripts = Counter(_scripts("".join(arc.word for arc in _spoken(lattice))))
    if not language and len(scripts) > 1:
        bias = _bias(model, scripts.most_common(1)[0][0], None)
        lattice = _without_holes(scorer, bias)
    return lattice if _meant(lattice) else SILENCE


def unheard(utterance: Utterance, lattice: Lattice) -> list[slice]:
    """The steps of each stretch of sound that gave no words."""
    return _holes(utterance, _spoken(lattice))


def words_heard(lattice: Lattice) -> float:
    """Each counts by its probability, so that words forced out of a hole are worth little."""
    return sum(exp(arc.score) for arc in _meant(lattice))
