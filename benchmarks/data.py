"""Reading the real data, and mixing music under speech."""

import gzip
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from alertd.audio.spectra import waveform
from alertd.media.decode import MediaFile
from alertd.media.probe import Preference
from alertd.records.units import SAMPLE_BYTES, to_seconds


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def sound(path: Path) -> bytes:
    return b"".join(MediaFile(path, Preference()).sound())


def seconds_of(path: Path) -> float:
    return to_seconds(len(sound(path)) // SAMPLE_BYTES)


def over_music(speech: bytes, music: bytes, decibels: float) -> bytes:
    """The music repeats, so many decibels below the speech."""
    voice = waveform(speech)
    bed = np.resize(waveform(music), len(voice))
    mixed = voice + bed * voice.std() / bed.std() * 10 ** (-decibels / 20)
    return bytes((np.clip(mixed, -1, 0.9999) * 32_768).astype("<i2").tobytes())


def librispeech(data: Path) -> dict[Path, str]:
    lines = (line.split("\t") for line in (data / "librispeech-other/transcripts.tsv").read_text().splitlines())
    return {data / f"librispeech-other/{name}.flac": text for name, text in lines if name[0].isdigit()}


def names_in(text: str) -> list[str]:
    """Words with a capital in mid-sentence."""
    return re.findall(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b", text)
