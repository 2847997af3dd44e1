"""Log mel spectra, as the speech model was trained on, and cepstra from them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alertd.inference.shapes import MELS
from alertd.records.units import HOP, RATE

Floats = NDArray[np.float32]
CEPSTRA = 13
_FFT, _WINDOW = 512, 400
_TAPER = np.pad(np.hanning(_WINDOW), (_FFT - _WINDOW) // 2).astype(np.float32)
_AT_ONCE = 64  # frames; so many stay in the processor's cache


def waveform(pcm: bytes) -> Floats:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32_768)


def power_spectra(pcm: bytes) -> Floats:
    """A row for each whole frame, centred on its start."""
    samples = waveform(pcm)
    samples[1:] -= 0.97 * samples[:-1]
    windows = sliding_window_view(np.pad(samples, _FFT // 2), _FFT)[::HOP][: len(samples) // HOP]
    power = np.empty((len(windows), _FFT // 2 + 1), np.float32)
    for first in range(0, len(windows), _AT_ONCE):
        spectra = np.fft.rfft(windows[first : first + _AT_ONCE] * _TAPER)
        power[first : first + _AT_ONCE] = spectra.real**2 + spectra.imag**2
    return power


@cache
def _filters(count: int) -> Floats:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, count + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_FFT, 1 / RATE)
    triangles = [np.interp(bins, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(count)]
    return np.stack(triangles, axis=1).astype(np.float32)


def log_mels(power: Floats, count: int = MELS) -> Floats:
    return np.asarray(np.log(power @ _filters(count) + 2.0**-24), np.float32)


def cepstra(power: Floats, bands: int = 26) -> Floats:
    """The first 13 mel cepstral coefficients, without mean subtraction."""
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(CEPSTRA))) * np.sqrt(2 / bands)
    return np.asarray(log_mels(power, bands) @ cosines, np.float32)
