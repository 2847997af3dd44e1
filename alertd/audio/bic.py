"""Audio segmentation by the Bayesian information criterion, as in section 2.1 of the ALERT paper.

A window grows until two Gaussians explain it better than one. Each trial adds up the moments of short chunks, the
window is capped, and a coarse search comes before the fine one, so the cost is linear in the length of the audio.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from alertd.audio.spectra import CEPSTRA
from alertd.records.units import FRAME_RATE

Doubles = NDArray[np.float64]
PENALTY = 1.0  # lambda; at the paper's 3, a window of 20 s holds too few frames for any change of speaker to show
_CHUNK = 10  # frames: the fine search's step; the lengths below are in chunks
_COARSE, _MARGIN, _FIRST_WINDOW, _GROWTH, _LONGEST = 5, 15, 50, 20, 200
DELAY = (_MARGIN + 2 * _GROWTH) * _CHUNK / FRAME_RATE  # seconds, after a clear change


class Cut(Struct, frozen=True, array_like=True):
    time: float
    strength: float  # how far delta BIC fell below zero, as a share of the penalty


def with_deltas(cepstra: Doubles) -> Doubles:
    """The 39 features: 13 cepstra, their slopes, and the slopes of those."""

    def slope(values: Doubles) -> Doubles:
        padded = np.concatenate([values[:1], values[:1], values, values[-1:], values[-1:]])
        return np.asarray((padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10)

    slopes = slope(cepstra)
    return np.hstack([cepstra, slopes, slope(slopes)])


class Moments:
    def __init__(self, features: Doubles) -> None:
        self._width = width = features.shape[1]
        chunks = (features - features.mean(axis=0))[: len(features) // _CHUNK * _CHUNK].reshape(-1, _CHUNK, width)
        chunks = np.concatenate([chunks, np.ones((*chunks.shape[:2], 1))], axis=2)
        # With that column of ones, each chunk's products also hold its sums and its count.
        self._moments = (chunks.transpose(0, 2, 1) @ chunks).reshape(len(chunks), -1)

    def _cost(self, moments: Doubles) -> Doubles:
        """n/2 log |covariance|, for each row. The moments over n have the determinant of the covariance."""
        squares, count = moments.reshape(len(moments), self._width + 1, -1), moments[:, -1]
        floor = np.diag([1e-3] * self._width + [0.0])
        roots = np.linalg.cholesky(squares / count[:, None, None] + floor)
        return np.asarray(count * np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1))

    def penalty(self, size: int) -> float:
        return float(PENALTY / 2 * (self._width + self._width * (self._width + 1) / 2) * np.log(size * _CHUNK))

    def delta_bic(self, size: int, places: NDArray[np.int64]) -> Doubles:
        """Equation 2, for a boundary at each place in a window of `size` chunks. Below zero, two models are better."""
        sums = (np.arange(size) < np.append(places, size)[:, None]) @ self._moments[:size]
        before = self._cost(sums)
        return np.asarray(before[:-1] + self._cost(sums[-1] - sums[:-1]) - before[-1] + self.penalty(size))


def find_cut(features: Doubles) -> tuple[int, float] | None:
    """The frame midway between the zero crossings around the lowest delta BIC, and the cut's strength."""
    sums, size = Moments(features), len(features) // _CHUNK
    coarse = np.arange(_MARGIN, size - _MARGIN + 1, _COARSE)
    values = sums.delta_bic(size, coarse)
    lowest = int(values.argmin())
    if values[lowest] >= 0 or lowest == len(coarse) - 1:  # still falling at the edge: the change may lie beyond
        return None
    # The crossings are looked for close by: after a strong change the curve stays below zero for many seconds.
    near = int(coarse[lowest])
    fine = np.arange(max(_MARGIN, near - _COARSE), min(size - _MARGIN, near + _COARSE) + 1)
    values = sums.delta_bic(size, fine)
    lowest = int(values.argmin())
    above = np.flatnonzero(values >= 0)
    left, right = max(above[above < lowest], default=-1) + 1, min(above[above > lowest], default=len(fine)) - 1
    return int((fine[left] + fine[right]) * _CHUNK // 2), float(-values[lowest] / sums.penalty(size))


def sliding_delta_bic(cepstra: bytes, seconds: int = 10) -> tuple[list[float], list[float]]:
    """For plots: times, and delta BIC for a boundary in the middle of a window around each."""
    frames, size = np.frombuffer(cepstra, "<f2").reshape(-1, CEPSTRA), seconds * FRAME_RATE
    starts, middle = range(0, len(frames) - size, FRAME_RATE // 2), np.array([size // _CHUNK // 2])
    windows = (Moments(with_deltas(frames[start : start + size].astype(np.float64))) for start in starts)
    return [(start + size / 2) / FRAME_RATE for start in starts], [
        float(sums.delta_bic(size // _CHUNK, middle)[0]) for sums in windows
    ]


class Segmenter(Struct):
    """Fed cepstra in order. Its cuts do not depend on how they are divided."""

    start: int = 0  # the window's first frame
    size: int = _FIRST_WINDOW
    held: bytes = b""  # cepstra from `start` on

    def feed(self, cepstra: bytes) -> list[Cut]:
        frames = np.frombuffer(self.held + cepstra, "<f2").reshape(-1, CEPSTRA)
        cuts = []
        while len(frames) >= self.size * _CHUNK:
            found = find_cut(with_deltas(frames[: self.size * _CHUNK].astype(np.float64)))
            if found:
                cuts.append(Cut((self.start + found[0]) / FRAME_RATE, round(found[1], 3)))
            step = found[0] if found else max(0, self.size + _GROWTH - _LONGEST) * _CHUNK
            self.size = _FIRST_WINDOW if found else min(self.size + _GROWTH, _LONGEST)
            self.start, frames = self.start + step, frames[step:]
        self.held = frames.tobytes()
        return cuts
