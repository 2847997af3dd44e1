"""Where there may be speech."""

import numpy as np
import webrtcvad
from numpy.typing import NDArray

from alertd.audio.spectra import Floats
from alertd.records.units import HOP, RATE, SAMPLE_BYTES

Mask = NDArray[np.bool_]
_SPEECH_BAND = slice(8, 110)  # 250 Hz to 3.4 kHz, in bins of the power spectrum
_PAUSE_DB, _CLOSE_DB = 35.0, 15.0
_SILENCE_DB = -55.0


def voice_activity(pcm: bytes) -> Mask:
    """WebRTC's verdict on each frame.

    It takes music for speech. A new detector each time keeps this a pure function.
    """
    detector, size = webrtcvad.Vad(2), HOP * SAMPLE_BYTES
    starts = range(0, len(pcm) - size + 1, size)
    return np.array([detector.is_speech(pcm[start : start + size], RATE) for start in starts], np.bool_)


def loudness(power: Floats) -> Floats:
    """Decibels in the speech band, for each frame."""
    return np.asarray(10 * np.log10(power[:, _SPEECH_BAND].sum(axis=1) + 1e-7), np.float32)


def smooth(values: Floats, frames: int) -> Floats:
    """A centred moving average."""
    padded = np.pad(values, (frames // 2, (frames - 1) // 2), "edge")
    return np.asarray(np.convolve(padded, np.full(frames, 1 / frames), "valid"), np.float32)


def audible(decibels: Floats, voiced: Mask) -> Mask:
    """False only in clear pauses: where WebRTC hears no voice, or it is far quieter than the block's loud parts."""
    level = smooth(decibels, 5)
    below = np.percentile(level, 95) - level
    return np.asarray((voiced & (below < _PAUSE_DB)) | ((below < _CLOSE_DB) & (level > _SILENCE_DB)))


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Start and stop of each stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
