"""What analysis is given and what it finds. Times are seconds from the start of the recording.

Records marked `array_like` are stored by position: add fields only at the end, with a default.
"""

from typing import Literal

from msgspec import Struct

from alertd.records.units import SAMPLE_BYTES, to_seconds


class Packet(Struct, frozen=True, array_like=True):
    time: float
    data: bytes
    key: bool


class Pictures(Struct, frozen=True):
    """A block's video as it was coded, from a key frame before its start."""

    codec: str
    extradata: bytes
    packets: tuple[Packet, ...]


class Cue(Struct, frozen=True, array_like=True):
    """A caption or subtitle: text, or a PNG picture of it."""

    start: float
    end: float
    text: str
    picture: bytes = b""


class Block(Struct, frozen=True):
    """A few seconds of a recording that end in a pause."""

    offset: int  # in samples
    pcm: bytes
    tail: bytes = b""  # the sound just after, for where there was no real pause to cut in
    pictures: Pictures | None = None
    cues: tuple[Cue, ...] = ()

    @property
    def stop(self) -> int:
        return self.offset + len(self.pcm) // SAMPLE_BYTES

    @property
    def start(self) -> float:
        return to_seconds(self.offset)

    @property
    def end(self) -> float:
        return to_seconds(self.stop)


class Word(Struct, frozen=True, array_like=True):
    """One slot of a confusion network: the best word, with its punctuation, and its rivals.

    A rival may be several words. Whatever probability is left belongs to "nothing was said".
    """

    text: str
    start: float
    end: float
    confidence: float = 1.0
    rivals: tuple[tuple[str, float], ...] = ()


class WatchedName(Struct, frozen=True, order=True):
    """A spelling to listen for, and the term that it stands for. The two differ for `sounds_like`."""

    term: str
    spelling: str


class NameCheck(Struct, frozen=True, array_like=True):
    """What the acoustic model said when asked whether a span of speech is a watched name."""

    spelling: str
    heard: str
    start: float
    end: float
    confidence: float


class Sentence(Struct, frozen=True, array_like=True):
    """A sentence, or the part of one that lies in a block."""

    start: float
    end: float
    text: str
    vector: bytes  # its embedding, as float16


class ScreenLine(Struct, frozen=True, array_like=True):
    """A line of on-screen text, merged from all its readings."""

    start: float
    end: float
    role: Literal["headline", "strap", "other"]
    words: tuple[Word, ...]


class Evidence(Struct, frozen=True):
    """All that analysis found in one block."""

    start: float
    end: float
    words: tuple[Word, ...] = ()
    checks: tuple[NameCheck, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    cepstra: bytes = b""  # float16, a row for each frame
    activity: bytes = b""  # a byte for each frame: 1 where there may be speech
