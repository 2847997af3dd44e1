"""Sound, stills and clips from any interval of a recording, whether it is one file or many captured pieces."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ffmpeg

from alertd.media import packets
from alertd.media.decode import samples
from alertd.media.ffmpeg import file_address, file_input, file_options, run
from alertd.media.probe import Preference, Tracks, probe
from alertd.records.errors import InputError
from alertd.records.units import RATE, SAMPLE_BYTES

_RUN_UP = 4.0  # seconds before a picture, in which a transport stream should have a key frame


@dataclass(frozen=True)
class Piece:
    path: Path
    start: float = 0.0  # in the recording
    end: float = float("inf")


@dataclass(frozen=True)
class Quality:
    height: int
    crf: int
    rate: int
    audio_bits: str


SMALL = Quality(240, 32, RATE, "24k")
FULL = Quality(720, 24, 48_000, "96k")


class Tape:
    """`pieces` are those that hold the interval of interest, in order."""

    def __init__(self, pieces: Sequence[Piece], language: str | None = None) -> None:
        self._pieces = [piece for piece in pieces if piece.path.is_file()]
        self._wanted = Preference(language)
        self._probed: dict[Path, Tracks] = {}

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def _tracks(self, piece: Piece) -> Tracks:
        if piece.path not in self._probed:
            self._probed[piece.path] = probe(file_address(piece.path), file_options(), self._wanted)
        return self._probed[piece.path]

    def _within(self, start: float, end: float) -> list[Piece]:
        if found := [piece for piece in self._pieces if piece.start < end and piece.end > start]:
            return found
        raise InputError("its media are no longer kept")

    def _open(self, piece: Piece, time: float, address: str | None = None) -> Any:
        seek = time - piece.start + packets.origin(piece.path).lead
        position = {"ss": f"{seek:.3f}"} if seek > 0.001 else {}
        if address:
            return ffmpeg.input(address, protocol_whitelist="concat,file", **position)
        return file_input(piece.path, **file_options(), **position)

    def has_video(self, start: float, end: float) -> bool:
        pieces = self._within(start, end)
        return all(self._tracks(piece).video for piece in {pieces[0], pieces[-1]})

    def sound(self, start: float, end: float, rate: int = RATE) -> bytes:
        """Mono samples, which stop early where the recording does."""
        pcm = b""
        for piece in self._within(start, end):
            first, last = max(start, piece.start), min(end, piece.end)
            if audio := self._tracks(piece).audio:
                track = self._open(piece, first)[str(audio.index)].filter("atrim", duration=f"{last - first:.3f}")
                place = round((first - start) * rate) * SAMPLE_BYTES
                pcm = pcm[:place].ljust(place, b"\0") + run(samples(track, rate))
        return pcm

    def _pictures(self, start: float, end: float) -> tuple[Any, Path]:
        """The video from `start`, and the folder to run in.

        Captured pieces are one transport stream, cut at key frames.
        """
        pieces = self._within(start - _RUN_UP, end)
        pieces = [piece for piece in pieces if piece.path.suffix == pieces[-1].path.suffix]
        tracks = self._tracks(pieces[0])
        if not tracks.video:
            raise InputError("it has no pictures")
        if len(pieces) > 1:
            seek = pieces[0].start - packets.origin(pieces[0].path).lead
            source = self._open(pieces[0], seek, "concat:" + "|".join(piece.path.name for piece in pieces))
        else:
            seek = max(pieces[0].start, start - _RUN_UP) if "mpeg" in tracks.format else start
            source = self._open(pieces[0], seek)
        video = source[str(tracks.video.index)].filter("trim", start=f"{max(0, start - seek):.3f}")
        return video.filter("setpts", f"PTS-{max(0, start - seek):.3f}/TB"), pieces[0].path.parent

    def still(self, time: float, height: int = 360) -> bytes:
        """A JPEG picture."""
        video, folder = self._pictures(time, time + 1)
        return run(
            _scaled(video, height).output("pipe:1", f="mjpeg", vframes=1, pix_fmt="yuvj420p", **{"q:v": 5}),
            folder=folder,
        )

    def clip(self, start: float, end: float, subtitles: str = "", quality: Quality = FULL) -> tuple[bytes, str]:
        """MP4 or M4A that a browser plays, and that suffix. `subtitles` is SubRip text."""
        with TemporaryDirectory() as name:
            scratch, streams, folder = Path(name), [], None
            options: dict[str, object] = {"t": f"{end - start:.3f}", "movflags": "+faststart", "map_metadata": -1}
            if self.has_video(start, end):
                video, folder = self._pictures(start, end)
                streams.append(_scaled(video, quality.height))
                options |= {"vcodec": "libx264", "preset": "superfast", "crf": quality.crf, "pix_fmt": "yuv420p"}
            if pcm := self.sound(start, end, quality.rate):
                (scratch / "sound").write_bytes(pcm)
                streams.append(ffmpeg.input(str(scratch / "sound"), f="s16le", ar=quality.rate))
                options |= {"acodec": "aac", "aac_coder": "fast", "b:a": quality.audio_bits}
            if not streams:
                raise InputError("nothing was recorded at that time")
            if subtitles:
                (scratch / "words.srt").write_text(subtitles, "utf-8")
                streams.append(ffmpeg.input(str(scratch / "words.srt"), f="srt"))
                options["scodec"] = "mov_text"
            run(ffmpeg.output(*streams, str(scratch / "clip"), f="mp4", **options), folder=folder)
            return (scratch / "clip").read_bytes(), ".mp4" if folder else ".m4a"

    def compact(self, target: Path, start: float, end: float) -> None:
        """Its sound as Opus. A piece that cannot be read becomes silence."""
        with TemporaryDirectory() as name:
            raw = Path(name) / "sound"
            with raw.open("wb") as file:
                for piece in self._pieces:
                    file.seek(round((piece.start - start) * RATE) * SAMPLE_BYTES)
                    with suppress(InputError):
                        file.write(self.sound(piece.start, piece.end))
                if not self._probed:
                    raise InputError(f"{self._pieces[0].path.parent}: none of these pieces can be read")
                file.truncate(max(1, round((end - start) * RATE)) * SAMPLE_BYTES)
            source = ffmpeg.input(str(raw), f="s16le", ar=RATE)
            run(source.output(file_address(target), f="ogg", acodec="libopus", compression_level=3, **{"b:a": "20k"}))


def _scaled(video: Any, height: int) -> Any:
    lines = f"2*trunc(min({height},ih)/2)"
    return video.filter("scale", w=f"2*trunc({lines}*dar/2)", h=lines).filter("setsar", 1)
