"""A block as the encoder sees it: with the middle of each pause left out, since the encoder's cost goes by length."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alertd.audio.activity import Mask, audible, loudness, runs, smooth
from alertd.audio.signal import Signal
from alertd.audio.spectra import Floats, log_mels
from alertd.inference.shapes import SUBSAMPLING
from alertd.records.units import FRAME_RATE, to_frames
from alertd.speech.model import SpeechModel

_PAUSE_EDGE = 12  # frames kept on each side of a sound
_REAL_PAUSE = 25  # frames; a weak syllable with its stop consonant is shorter
_FAINT_DB = 20.0  # below the block's loud parts
_HISS_DB = 20.0  # likewise, in each band

Frames = NDArray[np.intp]


class Way(NamedTuple):
    """Of putting the same speech to the encoder."""

    pauses: bool = True
    hiss: bool = False
    halved: bool = False


WAYS = Way(pauses=False), Way(hiss=True), Way(halved=True), Way(pauses=False, hiss=True, halved=True)


@dataclass(frozen=True)
class Utterance:
    vectors: Floats  # one for each step
    times: list[float]  # of each step, and of the end
    speech: Mask  # for each step

    def step(self, time: float) -> int:
        """The first step at or after a time that may have been rounded."""
        return min(bisect_left(self.times, time - 0.011), len(self.vectors))


def _ends_in_pause(decibels: Floats, sound: Mask, cut: int) -> bool:
    """A short silence will do beside a breath, which is audible but faint."""
    level = smooth(decibels, 5)
    faint = ~sound | (level < np.percentile(level, 95) - _FAINT_DB)
    return any(first <= cut < stop and stop - first >= _REAL_PAUSE and not sound[cut] for first, stop in runs(faint))


def _with_edges(sound: Mask) -> Mask:
    return smooth(sound.astype(np.float32), 2 * _PAUSE_EDGE + 1) > 0


def _utterance(signal: Signal, sound: Mask, vectors: Floats, frames: Frames) -> Utterance:
    """`frames` has that of each step, and of the end."""
    return Utterance(vectors, (signal.start + frames / FRAME_RATE).tolist(), (sound & signal.voiced)[frames[:-1]])


def encode(model: SpeechModel, signal: Signal) -> Utterance | None:
    """None if there is nothing to hear. The tail is included if the cut may lie within a word."""
    if len(signal.power) < 2 * SUBSAMPLING:
        return None
    sound = audible(decibels := loudness(signal.power), signal.voiced)
    keep = _with_edges(sound)
    if _ends_in_pause(decibels, sound, signal.frames):
        keep[signal.frames :] = False
    kept = np.flatnonzero(keep)
    if len(kept) < 2 * SUBSAMPLING:
        return None
    vectors = model.encode(log_mels(signal.power[kept]))
    return _utterance(signal, sound, vectors, np.append(kept[::SUBSAMPLING], kept[-1] + 1))


def _halves(frames: Frames, decibels: Floats) -> list[Frames]:
    """Cut at the quietest moment near the middle."""
    quarter = len(frames) // 4
    return np.split(frames, [quarter + int(smooth(decibels, 25)[frames[quarter:-quarter]].argmin())])


def _with_hiss(power: Floats) -> Floats:
    level = np.percentile(power, 95, axis=0) * 10 ** (-_HISS_DB / 10)
    return np.asarray(power + level * np.random.default_rng(0).exponential(size=power.shape), np.float32)


def mended(model: SpeechModel, signal: Signal, utterance: Utterance, holes: Sequence[slice], way: Way) -> Utterance:
    """With the steps of each hole encoded again, on their own."""
    sound = audible(decibels := loudness(signal.power), signal.voiced)
    keep = _with_edges(sound) if way.pauses else sound
    old = np.array([to_frames(time - signal.start) for time in utterance.times])
    vectors, frames, done = [], [], 0
    for hole in holes:
        vectors.append(utterance.vectors[done : hole.start])
        frames.append(old[done : hole.start])
        own, done = old[hole.start] + np.flatnonzero(keep[old[hole.start] : old[hole.stop]]), hole.stop
        for part in _halves(own, decibels) if way.halved else [own]:
            vectors.append(model.encode(log_mels(_with_hiss(signal.power[part]) if way.hiss else signal.power[part])))
            frames.append(part[::SUBSAMPLING])
    joined = np.concatenate([*vectors, utterance.vectors[done:]])
    return _utterance(signal, sound, joined, np.concatenate([*frames, old[done:]]))
