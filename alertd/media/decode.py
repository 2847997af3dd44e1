"""A file's sound, as a stream of samples."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ffmpeg

from alertd.media.ffmpeg import Process, file_options
from alertd.media.probe import Preference, Tracks, probe
from alertd.records.errors import InputError
from alertd.records.units import RATE, SAMPLE_BYTES, clock, to_seconds

_CHUNK = 1 << 17


def samples(track: Any, rate: int = RATE) -> Any:
    """An ffmpeg output of raw mono samples. Where data are missing it holds silence, so that later times stay true."""
    steady = track.filter("aresample", rate, **{"async": 1})
    return ffmpeg.output(steady, "pipe:1", f="s16le", ac=1, ar=rate, flush_packets=1)


class MediaFile:
    def __init__(self, path: Path, wanted: Preference, *, trusted: bool = True) -> None:
        self.path = path
        self.options = file_options(trusted=trusted)
        self.address = f"file:{path.absolute()}"
        self.tracks: Tracks = probe(self.address, self.options, wanted, timeout=120)
        self.damage: str | None = None  # known once the sound has been read

    def sound(self) -> Iterator[bytes]:
        if not self.tracks.audio:
            return
        source = ffmpeg.input(self.address, dts_error_threshold=3600, threads=1, **self.options)
        command = samples(source[str(self.tracks.audio.index)]).global_args("-max_error_rate", "1")
        size = 0
        damaged: list[int] = []
        with Process(command, listener=lambda line: damaged.append(size) if _is_loss(line) else None) as process:
            while chunk := process.output.read(_CHUNK):
                size += len(chunk)
                yield chunk
            if process.wait():
                raise InputError(f"cannot be decoded past {clock(to_seconds(size // SAMPLE_BYTES))}: {process.complaint}")
        if not size and not self.tracks.video:
            raise InputError("holds no sound")
        if damaged:
            self.damage = f"has damaged data, so some of its sound is lost; ffmpeg said: {process.complaint}"


def _is_loss(line: str) -> bool:
    """Pictures that lack their references, at the start of a capture, are no loss of sound."""
    return not line.startswith(("[NULL", "[h264", "[hevc", "[mpeg2video", " ")) and "decode_slice" not in line
