"""A block as the encoder sees it: with the middle of each pause left out, since the encoder's cost goes by length."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from alertd.audio.activity import Mask, audible, loudness, runs, smooth
from alertd.audio.signal import Signal
from alertd.audio.spectra import Floats, log_mels
from alertd.inference.shapes import SUBSAMPLING
from alertd.records.units import FRAME_RATE
from alertd.speech.model import SpeechModel

_PAUSE_EDGE = 12  # frames kept on each side of a sound
_LEAST_TO_PART = 300  # frames
_REAL_PAUSE = 25  # frames; a weak syllable with its stop consonant is shorter
_FAINT_DB = 20.0  # below the block's loud parts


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


def encode(model: SpeechModel, signal: Signal, *, in_parts: bool = False) -> Utterance | None:
    """None if there is nothing to hear. The tail is included if the cut may lie within a word.

    `in_parts` gives the encoder other edges: it cuts at the quietest moment near the start, and again near the middle.
    """
    power, voiced = signal.power, signal.voiced
    if len(power) < 2 * SUBSAMPLING:
        return None
    sound = audible(decibels := loudness(power), voiced)
    keep = smooth(sound.astype(np.float32), 2 * _PAUSE_EDGE + 1) > 0
    if _ends_in_pause(decibels, sound, signal.frames):
        keep[signal.frames :] = False
    kept = np.flatnonzero(keep)
    if len(kept) < 2 * SUBSAMPLING:
        return None
    parts = [kept]
    if in_parts and len(kept) > _LEAST_TO_PART:
        level = smooth(decibels[kept], 15)
        ranges = (2 * SUBSAMPLING, _LEAST_TO_PART // 2), (len(kept) // 2, len(kept) * 3 // 4)
        parts = np.split(kept, [first + int(level[first:stop].argmin()) for first, stop in ranges])
    parts = [part for part in parts if len(part) > SUBSAMPLING]
    steps = np.concatenate([part[::SUBSAMPLING] for part in parts])
    times = signal.start + np.append(steps, kept[-1] + 1) / FRAME_RATE
    vectors = np.concatenate([model.encode(log_mels(power[part])) for part in parts])
    return Utterance(vectors, times.tolist(), (sound & voiced)[steps])
