"""A file's sound, as a stream of samples."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ffmpeg

from alertd.media.ffmpeg import Process, file_address, file_input, file_options
from alertd.media.probe import Preference, Tracks, probe
from alertd.records.errors import InputError
from alertd.records.units import RATE, SAMPLE_BYTES, clock, to_seconds

_CHUNK = 1 << 15
_MIX = "mono|c0<2*c0+c1+2*c2+c3+c4+c5+c6+c7"  # uneven, so that channels wired out of phase do not cancel
_EDGE = 6.0  # seconds; a capture begins and ends in mid-frame, and ffmpeg runs this far ahead of its reader
_LOSS = re.compile(r"(?i)packet corrupt|error (submitting|decoding)|decoding error|crc mismatch|invalid data")
_STATED = ("mp3", "flac", "mov,mp4,m4a,3gp,3g2,mj2")  # formats whose stated length can be relied on


def samples(track: Any, rate: int = RATE, *, live: bool = False) -> Any:
    """An ffmpeg output of raw mono samples. Where data are missing it holds silence, so that later times stay true."""
    steady = track.filter("pan", _MIX).filter("aresample", rate, **{"async": 1})
    return ffmpeg.output(steady, "pipe:1", f="s16le", ac=1, ar=rate, flush_packets=int(live))


class MediaFile:
    def __init__(self, path: Path, wanted: Preference, *, trusted: bool = True) -> None:
        self.path = path
        self.options = file_options(trusted=trusted)
        self.tracks: Tracks = probe(file_address(path), self.options, wanted, timeout=120)
        self.damage: str | None = None  # known once the sound has been read

    def sound(self) -> Iterator[bytes]:
        if not self.tracks.audio:
            return
        source = file_input(self.path, dts_error_threshold=3600, threads=1, **self.options)
        command = samples(source[str(self.tracks.audio.index)]).global_args("-max_error_rate", "1")
        size = 0
        damaged: list[int] = []
        with Process(
            command, level="warning", listener=lambda line: damaged.append(size) if _LOSS.search(line) else None
        ) as process:
            while chunk := process.output.read(_CHUNK):
                size += len(chunk)
                yield chunk
            status = process.wait()
        if status < 0 or (status and not size):  # killed, which may not happen again; or nothing could be read
            raise InputError(f"cannot be decoded: {process.complaint}")
        if not size and not self.tracks.video:
            raise InputError("holds no sound")
        length, stated = to_seconds(size // SAMPLE_BYTES), self.tracks.duration or 0
        if status:
            self.damage = f"cannot be decoded past {clock(length)}: {process.complaint}"
        elif places := [time for place in damaged if 0 < (time := to_seconds(place // SAMPLE_BYTES)) < length - _EDGE]:
            self.damage = f"has damaged data soon after {clock(places[0])}, so some of its sound is lost"
        elif self.tracks.exact and not self.tracks.video and self.tracks.format in _STATED and length < stated - 1:
            self.damage = f"is damaged or cut short: {stated - length:.0f} s of its {clock(stated)} are missing"
