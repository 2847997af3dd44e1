"""Recordings and the stories in them. `aired` is always UTC seconds, or None where the date is unknown."""

from typing import Literal

from msgspec import Struct

from alertd.records.evidence import NameCheck, Passage, ScreenLine, Word

Kind = Literal["story", "advert", "music", "ticker"]
Method = Literal["fusion", "hmm", "mmi", "svm", "embedding"]  # of finding topics
Via = Literal["speech", "screen", "caption", "text"]

#: The IPTC's top-level Media Topics.
TOPICS = (
    "arts", "conflict", "crime", "disaster", "economy", "education", "environment", "health", "human-interest",
    "labour", "lifestyle", "politics", "religion", "science", "society", "sport", "weather",
)  # fmt: skip


class Recording(Struct, frozen=True):
    """A file, a text, or one unbroken connection to a stream."""

    key: str
    kind: Literal["file", "live", "text"]
    channel: str
    source: str  # as the user named it
    path: str = ""  # of the file, or of a live recording's folder within the state folder
    language: str | None = None
    aired: float | None = None
    digest: str = ""  # of a file's content
    monitored: bool = False  # the daemon, not a replay, took it in
    id: int = 0


class Content(Struct, frozen=True, omit_defaults=True):
    """What was said and shown."""

    language: str = "en"
    via: Via = "speech"  # where `words` came from
    words: tuple[Word, ...] = ()
    checks: tuple[NameCheck, ...] = ()
    captions: tuple[Word, ...] = ()  # those that accompany recognised speech
    screen: tuple[ScreenLine, ...] = ()
    passages: tuple[Passage, ...] = ()


class Segment(Struct, frozen=True):
    """A story as the tracker gives it, before it has a place in the archive."""

    start: float
    end: float
    content: Content
    kind: Kind = "story"
    title: str = ""
    extract: str = ""
    prints: tuple[tuple[float, int], ...] = ()  # of its sound


class Story(Struct, frozen=True):
    """An interval of a recording."""

    id: str
    recording: Recording
    start: float
    end: float
    content: Content
    kind: Kind = "story"
    title: str = ""
    extract: str = ""
    aired: float | None = None
    repeat_of: str | None = None
    topics: tuple[tuple[str, float], ...] = ()  # those that apply, likeliest first

    def aired_at(self, time: float) -> float | None:
        return None if self.aired is None else self.aired + time - self.start
