"""Hits, matches, and the alerts that they become."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from alertd.records.stories import Kind, Story, Via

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

    @property
    def as_spelled(self) -> bool:
        return self.term.removesuffix("*").casefold() in self.heard.casefold()


MAIN, CAPTIONS = -1, -2


class Verdict(Struct, frozen=True):
    """What the topic models say of one condition of an interest."""

    score: float
    why: str
    focus: int = 0  # the index of a word in the sentence that weighed most
    methods: tuple[tuple[str, float, float], ...] = ()  # each method's name, score and weight


class Match(Struct, frozen=True):
    """An interest's verdict on a story."""

    profile: str
    interest: str
    score: float
    matched: bool
    why: str
    hits: tuple[Hit, ...] = ()
    focus: int = 0  # as in its verdict
    held_back: HeldBack | None = None
    methods: tuple[tuple[str, float, float], ...] = ()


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
    kind: Kind = "story"
    repeat_of: str | None = None
    id: int = 0

    @property
    def family(self) -> str:
        """What all airings of its story have in common."""
        return self.repeat_of or self.story or str(self.id)

    @property
    def notable_hits(self) -> list[Hit]:
        """For each term without a sure hit that is spelled as the reader spells it, its best hit."""
        best = {hit.term: hit for hit in sorted(self.match.hits, key=lambda hit: (hit.as_spelled, hit.confidence))}
        return [hit for hit in best.values() if hit.doubtful or not hit.as_spelled][:5]


class Outcome(Struct, frozen=True):
    """A story, once it has been held against the profiles."""

    story: Story
    matches: Sequence[Match]  # when explaining, also those that did not match
    topics: dict[str, Verdict]  # every built-in topic
    alerts: Sequence[Alert] = ()
