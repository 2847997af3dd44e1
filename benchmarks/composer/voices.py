"""Synthetic speech, with Piper's public-domain voices."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from alertd.audio.spectra import Floats
from alertd.inference.cache import hub_file
from alertd.records.units import RATE

MODELS = {
    "ljspeech": "en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en_US/john/medium/en_US-john-medium",
    "cori": "en_GB/cori/high/en_GB-cori-high",
}


@cache
def _piper(name: str) -> Any:
    from piper import PiperVoice

    model, config = (
        hub_file("rhasspy/piper-voices", f"en/{MODELS[name]}{suffix}") for suffix in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(model, config)


@dataclass(frozen=True)
class Voice:
    model: str
    pitch: float = 1.0  # also scales the formants, which makes another speaker of it
    pace: float = 1.0
    noise: float = 0.001

    def say(self, text: str) -> Floats:
        from piper import SynthesisConfig

        piper = _piper(self.model)
        chunks = piper.synthesize(text, SynthesisConfig(length_scale=self.pitch / self.pace))
        ratio = Fraction(RATE / piper.config.sample_rate / self.pitch).limit_denominator(200)
        sound = resample_poly(
            np.concatenate([chunk.audio_float_array for chunk in chunks]), ratio.numerator, ratio.denominator
        )
        return np.asarray(0.6 * sound + np.random.default_rng(len(sound)).normal(0, self.noise, len(sound)), np.float32)


def jingle(seconds: float, random: np.random.Generator) -> Floats:
    time, sound = np.arange(int(seconds * RATE)) / RATE, np.zeros(int(seconds * RATE))
    for start in np.arange(0, seconds - 0.6, 0.25):
        pitch, since = 220 * 2 ** (random.choice([0, 4, 7, 12, 16]) / 12), np.maximum(time - start, 0)
        sound += sum(np.sin(2 * np.pi * pitch * k * since) / k for k in (1, 2, 3)) * np.exp(-3 * since)
    return np.asarray(0.1 * sound, np.float32)
