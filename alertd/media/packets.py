"""Reads video packets without decoding them, so that a block can carry its pictures to a worker as they were coded."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer

from alertd.media.ffmpeg import file_address
from alertd.records.errors import InputError
from alertd.records.evidence import Codec, Packet, Pictures

_JUMP = 10.0  # seconds; ffmpeg closes up a larger jump in the sound, so the pictures must follow
_REORDERING = 0.5  # how long after its turn a frame may be stored
_MOST_HELD = 200_000_000  # bytes, for video that has no key frames


def _open(path: Path, options: Mapping[str, str]) -> InputContainer:
    try:
        return av.open(file_address(path), options=options)
    except av.FFmpegError as error:
        raise InputError(str(error.strerror)) from error


@dataclass(frozen=True)
class Origin:
    """Time zero of a recording is its first sample of sound, or without sound its first picture."""

    stamp: float  # as a timestamp
    lead: float  # as ffmpeg's -ss counts, which is from the first packet of any kind


def _origin(container: InputContainer, audio: int | None = None) -> Origin:
    streams = [container.streams[audio]] if audio is not None else [*container.streams.audio, *container.streams.video]
    first = (container.start_time or 0) / av.time_base
    starts = [float(s.start_time * s.time_base) for s in streams if s.start_time is not None and s.time_base]
    return Origin(starts[0], max(0.0, starts[0] - first)) if starts else Origin(first, 0.0)


def origin(path: Path) -> Origin:
    with _open(path, {}) as container:
        return _origin(container)


def first_stamp(path: Path) -> float:
    """The origin of a captured piece, which may be still growing, read from its first packets alone."""
    with _open(path, {"probesize": "32768", "analyzeduration": "1", "fflags": "+nofillin"}) as container:
        try:
            for packet in container.demux((*container.streams.audio, *container.streams.video)[:1]):
                if packet.pts is not None and packet.time_base:
                    return float(packet.pts * packet.time_base)
        except av.FFmpegError as error:
            raise InputError(str(error.strerror)) from error
    raise InputError("holds no packets yet")


@dataclass(frozen=True)
class Coded:
    codec: Codec
    packet: Packet


def read(
    path: Path, options: Mapping[str, str], video: int | None = None, audio: int | None = None, start: float = 0.0
) -> Iterator[Coded]:
    """In stored order, timed so that the file's origin is at `start`."""
    with _open(path, options) as container:
        if not container.streams.video:
            return
        stream = container.streams.video[0] if video is None else container.streams[video]
        context = cast(av.VideoCodecContext, stream.codec_context)
        codec = Codec(context.name, bytes(context.extradata or b""), context.width, context.height, context.pix_fmt)
        shift, last = start - _origin(container, audio).stamp, None
        may_jump = bool(container.format.flags & av.format.Flags.ts_discont.value)
        try:
            for packet in container.demux(stream):
                stamp = packet.dts if packet.pts is None else packet.pts
                if not packet.size or stamp is None or not packet.time_base:
                    continue
                time = float(stamp * packet.time_base) + shift
                if last is not None and may_jump and not -2 * _REORDERING < time - last < _JUMP:
                    shift, time = shift + last + 0.04 - time, last + 0.04
                last = time
                yield Coded(codec, Packet(time, bytes(packet), packet.is_keyframe))
        except av.FFmpegError:  # a damaged tail; the sound reports it
            return


class Reel:
    """Hands out the packets that each stretch needs, for stretches that come in order."""

    def __init__(self, packets: Iterable[Coded]) -> None:
        self._source = iter(packets)
        self._held: deque[Coded] = deque()
        self._size = 0
        self.reached = 0.0  # the latest time read

    def _forget(self, count: int) -> None:
        for _ in range(count):
            self._size -= len(self._held.popleft().packet.data)

    def advance(self, start: float, end: float) -> None:
        """Reads up to `end`, and keeps all since the last key frame before `start`."""
        while self.reached < end + _REORDERING and (coded := next(self._source, None)):
            if (coded.packet.key and coded.packet.time < start - _REORDERING) or self._size > _MOST_HELD:
                self._forget(len(self._held))
            self._held.append(coded)
            self._size += len(coded.packet.data)
            self.reached = max(self.reached, coded.packet.time)
        keys = [i for i, coded in enumerate(self._held) if coded.packet.key and coded.packet.time < start - _REORDERING]
        self._forget(max(keys, default=0))

    def take(self, start: float, end: float) -> Pictures | None:
        self.advance(start, end)
        if not self._held or self.reached < start:
            return None
        return Pictures(self._held[0].codec, tuple(coded.packet for coded in self._held))
