"""Audio fingerprints that survive another bit rate and level.

At each sharp rise in loudness, a hash records the signs of the spectrum's slopes over the next half second.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alertd.audio.activity import loudness, smooth
from alertd.audio.spectra import Floats, log_mels
from alertd.records.units import FRAME_RATE

_BANDS = slice(1, 8)  # of twelve: what a low bit rate leaves
_CELL, _CELLS = 12, 6  # frames in a cell, and cells in a print
_APART = 20  # frames
_LEAST_RISE_DB = 2.0


def fingerprints(power: Floats, start: float, frames: int) -> tuple[tuple[float, int], ...]:
    """Time and 30-bit hash, about twice a second, for onsets within the first `frames`."""
    if len(power) <= _CELL * _CELLS:
        return ()
    level = smooth(loudness(power), 5)
    rise = np.pad(level[6:] - level[:-6], 3)
    peaks = sliding_window_view(np.pad(rise, _APART), 2 * _APART + 1).max(axis=1)
    onsets = np.flatnonzero((rise == peaks) & (rise > _LEAST_RISE_DB))
    bands = log_mels(power, 12)[:, _BANDS]
    bands = np.maximum(bands, sliding_window_view(np.pad(bands.max(axis=1), 30, "edge"), 61).max(axis=1)[:, None] - 8)
    found = []
    for onset in onsets[onsets < min(frames, len(power) - _CELL * _CELLS)].tolist():
        cells = bands[onset : onset + _CELL * _CELLS].reshape(_CELLS, _CELL, -1).mean(axis=1)
        bits = np.diff(np.diff(cells, axis=0), axis=1).ravel() > 0
        found.append((round(start + onset / FRAME_RATE, 2), int(bits @ (1 << np.arange(len(bits))))))
    return tuple(found)
