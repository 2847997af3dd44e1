"""Hits, matches, and the alerts that they become."""

from typing import Literal

from msgspec import Struct

from alertd.records.stories import Via

DOUBTFUL = 0.75  # a hit below this confidence is shown as doubtful
HeldBack = Literal["advert", "repeat"]


class Hit(Struct, frozen=True):
    term: str
    heard: str
    at: float
    confidence: float
    via: Via
    first: int = 0  # indexes into the words that it was found in: its first, and the one after its last
    stop: int = 0
    line: int = -1  # which words those are: a line of screen text, MAIN or CAPTIONS

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


MAIN, CAPTIONS = -1, -2


class Match(Struct, frozen=True):
    """An interest's verdict on a story."""

    profile: str
    interest: str
    score: float
    matched: bool
    why: str
    hits: tuple[Hit, ...] = ()
    focus: int = 0  # without hits, the index of a word in the sentence that weighed most
    held_back: HeldBack | None = None
    methods: tuple[tuple[str, float, float], ...] = ()  # each topic method's score and weight


class Quote(Struct, frozen=True):
    at: float
    via: Via
    parts: tuple[tuple[str, bool], ...]  # text, and whether it is a hit

    @property
    def text(self) -> str:
        return " ".join(text for text, _ in self.parts)


class Alert(Struct, frozen=True):
    """All that a mail says of a match. It is complete without the story, which may be unfinished or long deleted."""

    match: Match
    recording: int
    channel: str
    source: str
    at: float  # the first hit, in the recording
    aired: float | None
    title: str
    extract: str
    start: float  # of the story
    end: float
    quotes: tuple[Quote, ...]
    story: str | None = None  # None until the story has ended
    topics: tuple[str, ...] = ()
    id: int = 0
