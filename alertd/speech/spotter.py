"""The acoustic check: asks the transducer how probable a watched name is, at a place where it wrote something else."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from alertd.audio.spectra import Floats
from alertd.inference.shapes import BLANK
from alertd.inference.trained import shipped_logistic
from alertd.records.evidence import NameCheck, Word
from alertd.speech.candidates import Candidate, commonness
from alertd.speech.model import SpeechModel
from alertd.speech.utterance import Utterance
from alertd.text.language import RARE
from alertd.text.normalise import fold
from alertd.text.sound import consonants, letters
from alertd.text.words import text_of

_CONTEXT = 3  # words that bring the predictor into its state
_LEAD, _TAIL = 3, 2  # steps looked at before and after a span


@cache
def _enders(model: SpeechModel) -> Floats:
    """For each token, whether it shows that a word has ended."""
    return np.array([bool(piece) and not piece[0].isalnum() for piece in model.pieces], np.float32)


def _spellings(name: str) -> set[str]:
    """As the model might write it: with capitals, and also without accents or hyphens."""
    written = name.title() if name.islower() or name.isupper() else name
    plain = "".join(fold(letter).upper() if letter.isupper() else fold(letter) for letter in written)
    return {written, plain, plain.replace("-", " "), name if name.isupper() else written}


def _states(model: SpeechModel, starts: Floats, sequences: Sequence[Sequence[int]]) -> list[list[Floats]]:
    """The predictor's state before and after each token of each sequence, all sequences in step."""
    states = [[start] for start in starts]
    for place in range(max(map(len, sequences))):
        rows = [row for row, sequence in enumerate(sequences) if place < len(sequence)]
        after = model.predict([sequences[row][place] for row in rows], np.array([states[row][-1] for row in rows]))
        for row, state in zip(rows, after, strict=True):
            states[row].append(state)
    return states


def total_probability(emit: Floats, blank: Floats, durations: Floats, finish: Floats) -> float:
    """The sum over all alignments that emit every token, then finish or run out of steps.

    Arrays are [step, tokens emitted], `durations` with a third axis, and `finish` is [step].
    """
    steps, places = blank.shape
    reached = np.zeros((steps + durations.shape[2], places)).tolist()
    reached[0][0], total = 1.0, 0.0
    for step, (emits, blanks, moves) in enumerate(zip(emit.tolist(), blank.tolist(), durations.tolist(), strict=True)):
        for place in range(places):
            mass = reached[step][place]
            for move, share in enumerate(moves[place]):
                reached[step + max(move, 1)][place] += mass * share * blanks[place]
                if place + 1 < places:
                    reached[step + move][place + 1] += mass * share * emits[place]
        total += reached[step][-1] * float(finish[step])
    return float(total + sum(row[-1] for row in reached[steps:]))


def _probability(model: SpeechModel, vectors: Floats, tokens: Sequence[int], states: Floats, ends_from: int) -> float:
    scores, durations = (a.reshape(len(vectors), len(states), -1) for a in model.join(vectors[:, None], states[None]))
    emit = np.exp(scores[:, np.arange(len(tokens)), tokens])
    finish = np.exp(scores[:, -1]) @ _enders(model)
    finish[:ends_from] = 0  # Bolsa is not Bolsonaro
    return total_probability(emit, np.exp(scores[:, :, BLANK]), np.exp(durations), finish)


def measure(
    model: SpeechModel, utterance: Utterance, words: Sequence[Word], candidates: Sequence[Candidate], language: str
) -> list[dict[str, float]]:
    """The cues from which each candidate's confidence is worked out."""
    if not candidates:
        return []
    firsts = sorted({candidate.first for candidate in candidates})
    contexts = [model.tokens(text_of(words[max(0, first - _CONTEXT) : first])) for first in firsts]
    starts = _states(model, np.array([model.start_state] * len(firsts)), contexts)
    before = {first: states[-1] for first, states in zip(firsts, starts, strict=True)}

    trials = sorted({(c.first, c.stop, text) for c in candidates for text in (c.heard, *_spellings(c.spelling))})
    tokens = [model.tokens(text) for _, _, text in trials]
    states = _states(model, np.array([before[first] for first, _, _ in trials]), tokens)
    found = {}
    for (first, stop, text), own_tokens, own_states in zip(trials, tokens, states, strict=True):
        start = min(utterance.step(words[first].start), len(utterance.vectors) - 1)
        earliest = min(start, max(start - _LEAD, utterance.step(words[first - 1].end) if first else 0))
        end = max(start + 1, utterance.step(words[stop - 1].end))
        slack = 5 if "'s" in words[stop - 1].text else 2
        vectors = utterance.vectors[earliest : end + _TAIL]
        found[first, stop, text] = _probability(
            model, vectors, own_tokens, np.array(own_states), max(0, end - earliest - slack)
        )

    cues = []
    for c in candidates:
        name = log(sum(found[c.first, c.stop, text] for text in _spellings(c.spelling)) + 1e-30)
        heard = log(found[c.first, c.stop, c.heard] + 1e-30)
        cues.append(_cues(c, words[c.first : c.stop], name, heard, language))
    return cues


def _cues(candidate: Candidate, span: Sequence[Word], name: float, heard: float, language: str) -> dict[str, float]:
    own = letters(candidate.spelling)
    # A best path that itself scores badly, as digits do, must not make the name look good.
    shortfall = min(name - max(heard, -4.0), 0.0)
    return {
        "shortfall": shortfall / 5,
        "shortfall_per_letter": shortfall / len(own) ** 0.5 / 2,
        "in_lattice": float(any(letters(text) == own for word in span for text, _ in word.rivals)),
        "likeness": 10 * (candidate.likeness - 0.8),
        "sounds_left_over": max(0, consonants(candidate.heard) - consonants(candidate.spelling)),
        "heard_commonness": commonness(candidate.heard, language) - RARE,
        "name_commonness": commonness(candidate.spelling, language) - RARE,
    }


def check(
    model: SpeechModel, utterance: Utterance, words: Sequence[Word], candidates: Sequence[Candidate], language: str
) -> list[NameCheck]:
    confidence = shipped_logistic("names.json")
    return [
        NameCheck(c.spelling, c.heard, words[c.first].start, words[c.stop - 1].end, round(confidence(cues), 3))
        for c, cues in zip(candidates, measure(model, utterance, words, candidates, language), strict=True)
    ]
