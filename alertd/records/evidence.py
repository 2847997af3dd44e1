"""What analysis is given and what it finds. Times are seconds from the start of the recording.

Records marked `array_like` are stored by position: add fields only at the end, with a default.
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from alertd.records.units import to_seconds

Captions = Literal["beside", "instead", "ignore"]


class Packet(Struct, frozen=True, array_like=True):
    time: float
    data: bytes
    key: bool


class Codec(Struct, frozen=True):
    name: str
    extradata: bytes
    width: int
    height: int
    pixels: str | None


class Pictures(Struct, frozen=True):
    """A block's video as it was coded, from a key frame before its start."""

    codec: Codec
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
    stop: int
    pcm: bytes = b""  # empty where there is no sound
    tail: bytes = b""  # the sound just after, for where there was no real pause to cut in
    pictures: Pictures | None = None
    cues: tuple[Cue, ...] = ()

    @property
    def start(self) -> float:
        return to_seconds(self.offset)

    @property
    def end(self) -> float:
        return to_seconds(self.stop)


class Brief(Struct, frozen=True):
    """How a channel's blocks are to be analysed."""

    models: Path
    language: str | None = None
    names: tuple[str, ...] = ()
    captions: Captions = "beside"


class Word(Struct, frozen=True, array_like=True):
    """One slot of a confusion network: the best word, with its punctuation, and its rivals.

    A rival may be several words. Whatever probability is left belongs to "nothing was said".
    """

    text: str
    start: float
    end: float
    confidence: float = 1.0
    rivals: tuple[tuple[str, float], ...] = ()


class NameCheck(Struct, frozen=True, array_like=True):
    """What the acoustic model said when asked whether a span of speech is a watched name."""

    spelling: str
    heard: str
    start: float
    end: float
    confidence: float


class Passage(Struct, frozen=True, array_like=True):
    """A sentence or a few, as indexes into a sequence of words, and their embedding as float16."""

    first: int
    stop: int
    vector: bytes


class Sound(Struct, frozen=True):
    cepstra: bytes  # float16, a row for each frame
    audible: bytes  # a byte for each frame: 0 in a pause
    music: float  # the probability that any words are sung or imagined, not spoken
    prints: tuple[tuple[float, int], ...]  # time and hash


class Frames(Struct, frozen=True):
    times: tuple[float, ...]
    features: bytes  # float16, a row for each frame
    looks: tuple[tuple[float, bytes], ...]  # time and thumbnail, twice a second


class Reading(Struct, frozen=True):
    """A line of text on the screen, for as long as it stayed unchanged within one block."""

    start: float
    end: float
    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
    words: tuple[Word, ...]
    scrolling: bool = False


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
    sentences: tuple[Passage, ...] = ()
    captioned: bool = False  # the words are captions, not recognised speech
    captions: tuple[Word, ...] = ()  # those beside recognised speech
    sound: Sound | None = None
    frames: Frames | None = None
    readings: tuple[Reading, ...] = ()
