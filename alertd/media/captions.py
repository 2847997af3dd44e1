"""Captions within a stream: text tracks and teletext, CEA-608 within the video, and bitmap subtitles."""

import heapq
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import av
import ffmpeg
from av.subtitles.subtitle import AssSubtitle

from alertd.media import packets, subtitles
from alertd.media.ffmpeg import file_input, run
from alertd.media.probe import BITMAP_SUBTITLES, Track, Tracks
from alertd.records.errors import InputError
from alertd.records.evidence import Cue, Packet

_A53 = re.compile(rb"GA94\x03(.).", re.S)
_POSITIVE = 100.0  # seconds; pictures may begin before the sound does
_ERASE = b"\xfc\x94\x2c"
_REORDERED = 8  # packets
_LONGEST_CUE = 8.0  # seconds; teletext does not say when a page ends


def decoder_options(tracks: Tracks) -> dict[str, str]:
    """Teletext is timed by its programme's clock, which a capture without pictures may lack."""
    if not tracks.subtitles or tracks.subtitles.codec != "dvb_teletext":
        return {}
    unclocked = {"fix_teletext_pts": "0"} if tracks.format == "mpegts" and not tracks.video else {}
    return {"txt_format": "text", "txt_page": "subtitle", **unclocked}


def as_text(source: Any, track: Track, target: str) -> Any:
    """An ffmpeg output that writes a text track as SubRip."""
    return ffmpeg.output(source[str(track.index)], target, f="srt", flush_packets=1)


def from_text(text: str, shift: float) -> list[Cue]:
    text = re.sub(r"WEBVTT\s*(X-TIMESTAMP-MAP=\S+?MPEGTS:\d+)?", "", text)  # ffmpeg runs the segments of HLS together
    cues = subtitles.parse(text, "srt") if text.strip() else []
    return [Cue(cue.start + shift, min(cue.end, cue.start + _LONGEST_CUE) + shift, cue.text) for cue in cues]


def _bitmaps(source: Any, track: Track, shift: float) -> Iterator[Cue]:
    """ffmpeg draws a picture at each change; those without a subtitle are blank, and so all the same."""
    drawn = source[str(track.index)].filter("scale", 1280, 720).filter("format", "gray")
    data = run(drawn.output("pipe:1", f="nut", vcodec="png", fps_mode="passthrough", enc_time_base="1/1000"))
    with av.open(io.BytesIO(data), "r", format="nut") as container:
        shown = [(float(p.pts * p.time_base), bytes(p)) for p in container.demux() if p.pts is not None and p.time_base]
    blank = min((len(picture) for _, picture in shown), default=0)
    changes = [entry for entry, before in zip(shown, [(0.0, b""), *shown], strict=False) if entry[1] != before[1]]
    for (start, picture), (end, _) in pairwise([*changes, (float("inf"), b"")]):
        if len(picture) > blank:
            yield Cue(start + shift, min(end, start + _LONGEST_CUE) + shift, "", picture)


def of_track(path: Path, options: Mapping[str, str], tracks: Tracks, start: float = 0.0) -> list[Cue]:
    """Timed so that the file's origin is at `start`. A track that cannot be decoded gives none: speech still counts."""
    source, track = file_input(path, **options, **decoder_options(tracks)), tracks.subtitles
    if not track:
        return []
    with suppress(InputError, av.FFmpegError):
        shift = start - packets.origin(path).lead
        if track.codec in BITMAP_SUBTITLES:
            return list(_bitmaps(source, track, shift))
        return from_text(run(as_text(source, track, "pipe:1")).decode(errors="replace"), shift)
    return []


class Cea608:
    """Reads the caption bytes in the user data of coded pictures, which need not be decoded for that."""

    def __init__(self) -> None:
        self._decoder = av.CodecContext.create("eia_608", "r")
        self._decoder.options = {"data_field": "first", "pkt_timebase": "1/1000000"}  # the first is the main language
        self._waiting: list[tuple[float, bytes]] = []
        self._latest = 0.0

    def feed(self, packet: Packet | None) -> Iterator[Cue]:
        """Packets as they are stored, then None. Each screen is given when it ends."""
        if packet:
            self._latest, found = max(self._latest, packet.time), _A53.finditer(packet.data, 0, 8192)
            parts = (
                packet.data[at.end() : at.end() + 128].replace(b"\0\0\3", b"\0\0")[: 3 * (at[1][0] & 31)]
                for at in found
            )
            heapq.heappush(self._waiting, (packet.time, b"".join(parts)))
        else:
            heapq.heappush(self._waiting, (self._latest + 0.04, _ERASE))
        while len(self._waiting) > (_REORDERED if packet else 0):
            time, data = heapq.heappop(self._waiting)
            yield from self._decode(time, data) if data else ()

    def _decode(self, time: float, data: bytes) -> Iterator[Cue]:
        coded = av.Packet(data)
        coded.pts = round((time + _POSITIVE) * 1e6)
        with suppress(av.FFmpegError):
            screens = self._decoder.decode2(coded)
            for screen in screens or ():
                text = re.sub(r"\{.*?\}", "", cast(AssSubtitle, screen).ass.decode(errors="replace").split(",", 8)[-1])
                shown = min(screens.end_display_time / 1000, _LONGEST_CUE) if screens else 0
                yield Cue(time - shown, time, text.replace(r"\N", "\n").replace(r"\h", " "))
