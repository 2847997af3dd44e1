"""A block as the encoder sees it: with the middle of each pause left out, since the encoder's cost goes by length."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from alertd.audio.activity import Mask, audible, loudness, smooth
from alertd.audio.signal import Signal
from alertd.audio.spectra import Floats, log_mels
from alertd.inference.shapes import SUBSAMPLING
from alertd.records.units import FRAME_RATE
from alertd.speech.model import SpeechModel

_PAUSE_EDGE = 12  # frames kept on each side of a sound
_REAL_PAUSE = 8  # frames on each side of a cut; a stop consonant is shorter


@dataclass(frozen=True)
class Utterance:
    vectors: Floats  # one for each step
    times: list[float]  # of each step, and of the end
    speech: Mask  # for each step

    def step(self, time: float) -> int:
        """The first step at or after a time that may have been rounded."""
        return min(bisect_left(self.times, time - 0.011), len(self.vectors))


def encode(model: SpeechModel, signal: Signal) -> Utterance | None:
    """None if there is nothing to hear. The tail is included if the cut may lie within a word."""
    power, voiced, own = signal.power, signal.voiced, signal.frames
    if len(power) < 2 * SUBSAMPLING:
        return None
    sound = audible(loudness(power), voiced)
    keep = smooth(sound.astype(np.float32), 2 * _PAUSE_EDGE + 1) > 0
    if not sound[max(0, own - _REAL_PAUSE) : own + _REAL_PAUSE].any():
        keep[own:] = False
    kept = np.flatnonzero(keep)
    if len(kept) < 2 * SUBSAMPLING:
        return None
    steps = kept[::SUBSAMPLING]
    times = signal.start + np.append(steps, kept[-1] + 1) / FRAME_RATE
    return Utterance(model.encode(log_mels(power[kept])), times.tolist(), (sound & voiced)[steps])
