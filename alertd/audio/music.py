"""Tells song from speech, with or without music under it. WebRTC's detector takes both for speech."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from alertd.audio.activity import loudness, smooth
from alertd.audio.spectra import Floats
from alertd.inference.trained import sigmoid
from alertd.records.evidence import Word

_SPEECH_SWING_DB = 4.0
_SPEECH_PACE = 0.07  # seconds a letter
_STEADY = 0.16


def swing(power: Floats) -> float:
    """How far loudness rises and falls at the rate of syllables, in decibels.

    Speech has gaps; accompaniment fills them.
    """
    decibels = loudness(power)
    return float(np.std(smooth(decibels, 5) - smooth(decibels, 40)))


def steadiness(power: Floats) -> float:
    """How alike the harmonics are 120 ms apart, in the loud frames. Notes are held; a speaking voice glides."""
    spectra = np.log(power[::4, 3:100] + 1e-7)
    ripple = spectra[:, 1:-1] - (spectra[:, :-2] + spectra[:, 2:]) / 2
    ripple /= np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-6
    level = loudness(power[::4])[:-3]
    return float((ripple[:-3] * ripple[3:]).sum(axis=1)[level >= np.median(level)].mean())


def pace(words: Sequence[Word]) -> float:
    """Seconds a letter, pauses aside."""
    steps = [(b.start - a.start, len(a.text) + 1) for a, b in pairwise(words) if b.start - a.end < 0.6]
    return sum(time for time, _ in steps) / sum(size for _, size in steps) if len(steps) > 2 else 2 * _SPEECH_PACE


def music_probability(power: Floats, words: Sequence[Word]) -> float:
    """Speech stays below a half on the whole, even with music only 3 dB under it."""
    if len(power) < 100:
        return 0.0
    drawn_out = min(max(60 * (pace(words) - _SPEECH_PACE), -0.5), 3.0)
    return sigmoid(2 * (_SPEECH_SWING_DB - swing(power)) + 50 * (steadiness(power) - _STEADY) + drawn_out)


def is_speech_like(power: Floats) -> bool:
    """By the sound alone."""
    return len(power) >= 100 and swing(power) > _SPEECH_SWING_DB and steadiness(power) < _STEADY - 0.04
