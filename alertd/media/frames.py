"""Decodes a block's pictures, in the worker."""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from alertd.records.evidence import Pictures

Plane = NDArray[np.uint8]
_PLANAR = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p")
_CLOSEST = 1 / 32  # seconds between two frames; faster video is thinned


def _planes(frame: av.VideoFrame) -> list[Plane]:
    frame = frame if frame.format.name in _PLANAR else frame.reformat(format="yuv420p")
    return [
        np.frombuffer(cast(bytes, p), np.uint8, p.height * p.line_size).reshape(p.height, -1)[:, : p.width]
        for p in frame.planes
    ]


def _decoded(pictures: Pictures, start: float) -> Iterator[av.VideoFrame]:
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(pictures.codec.name, "r"))
    decoder.thread_count, decoder.extradata = 1, pictures.codec.extradata or None
    decoder.width, decoder.height = pictures.codec.width, pictures.codec.height
    if pictures.codec.pixels:
        decoder.pix_fmt = pictures.codec.pixels
    decoder.options = {"skip_loop_filter": "all", "flags2": "+fast"}  # neither small frames nor large letters need it
    for coded in (*pictures.packets, None):
        packet = av.Packet(coded.data) if coded else None
        if coded and packet is not None:
            packet.pts = round(coded.time * 1000)
            decoder.skip_frame = "NONREF" if coded.time < start else "DEFAULT"  # the run-up from the key frame
        with suppress(av.FFmpegError):  # a damaged picture; the next may be whole
            yield from decoder.decode(packet)


def decode(pictures: Pictures, start: float, end: float) -> Iterator[tuple[float, list[Plane]]]:
    """Each frame's time, and its Y, U and V planes."""
    last = start - 1
    for frame in _decoded(pictures, start):
        time = (frame.pts or 0) / 1000
        if time >= end:
            return
        if time >= max(start, last + _CLOSEST):
            last = time
            yield time, _planes(frame)
