"""Takes a recording's evidence in order and gives its stories. All its history is in its fields, so it can be stored.

A boundary is decided when the evidence reaches CONTEXT + RIVALRY past it: 30 s.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from math import inf

from msgspec import Struct, field
from msgspec.structs import replace

from alertd.audio.bic import Cut
from alertd.inference.trained import Logistic
from alertd.records.evidence import Evidence, NameCheck, Passage, Reading, Word
from alertd.records.stories import Content, Kind, Segment
from alertd.speech.transcriber import repeated
from alertd.stories import boundaries, echo
from alertd.stories.boundaries import CONTEXT, HISTORY, RIVALRY, Gap
from alertd.stories.captions import Captions
from alertd.stories.kinds import Stretch, advert_cues, kind_of
from alertd.stories.listening import Listener
from alertd.stories.screen import Screen
from alertd.stories.sentences import Sentence, from_evidence, join
from alertd.stories.summary import shorten, summarise
from alertd.stories.ticker import Ticker, is_ticker
from alertd.stories.viewing import Viewer
from alertd.text.embedding import pooled
from alertd.text.language import guess_language
from alertd.text.words import LONGEST_SENTENCE, is_break, text_of
from alertd.video.scenes import Scene

LONGEST_STORY = 600.0  # seconds; one that never ends is closed at the next sentence
LONGEST_WORDLESS = 120.0  # the same for pictures without words
WORDLESS = 25.0  # seconds without a word that end a story, and make a segment of their own


#: Sees what the decisions rest on, for plots and for training.
Observer = Callable[[Gap | Cut | Scene | Stretch], None]


def _unobserved(_: object) -> None:
    pass


class Tracker(Struct):
    language: str | None = None
    now: float = 0.0
    start: float = 0.0  # of the open story
    words: list[Word] = []  # of the open story and all after it
    counted: int = 0  # words before those
    checks: list[NameCheck] = []
    prints: list[tuple[float, int]] = []
    sentences: list[Sentence] = []  # likewise, with some history before
    heard: int = 0  # the index of the first word whose sentence may be unfinished
    gaps: list[Gap] = []  # weighed, but not decided
    weighed: float = -1.0
    spoken: bool = False
    previous: Kind = "story"
    listener: Listener = field(default_factory=Listener)
    viewer: Viewer = field(default_factory=Viewer)
    screen: Screen = field(default_factory=Screen)
    ticker: Ticker = field(default_factory=Ticker)
    captions: Captions = field(default_factory=Captions)
    last_words: list[str] = []
    echo: list[str] = []  # the last words of the connection that this one continues

    def successor(self, language: str | None, *, continues: bool) -> Tracker:
        """For the channel's next recording.

        It knows the newscasters and, if it `continues` this one, the last words.
        """
        return Tracker(
            language,
            listener=Listener(voices=self.listener.voices.carried_over()),
            viewer=self.viewer.successor(),
            screen=self.screen.successor(),
            ticker=self.ticker.successor(continues=continues),
            echo=self.last_words if continues else [],
        )

    def feed(self, evidence: Evidence, model: Logistic, observer: Observer = _unobserved) -> list[Segment]:
        """The segments that have ended."""
        self.now = evidence.end
        self._take_words(evidence)
        self.captions.feed(evidence.captions, self.words)
        self.screen.feed([reading for reading in evidence.readings if not is_ticker(reading)])
        if evidence.sound:
            self.prints += evidence.sound.prints
            for cut in self.listener.feed(evidence.start, evidence.sound):
                observer(cut)
        if evidence.frames:
            self.viewer.feed(evidence.frames)
        quiet = not self.words or self.now - self.words[-1].end > WORDLESS
        ended = [
            *self._ticker_items(evidence.readings, self.now),
            *self._decide(model, observer, self.now, everything=quiet),
        ]
        if quiet and self.words:
            ended += self._close(self.words[-1].end + 0.5, observer)
        if not self.words and self.now - self.start > (LONGEST_WORDLESS if self.viewer.scenes else LONGEST_STORY):
            ended += self._close(self.now, observer)
        return ended

    def flush(self, model: Logistic, observer: Observer = _unobserved) -> list[Segment]:
        return [
            *self._ticker_items((), inf),
            *self._decide(model, observer, inf, everything=True),
            *self._close(self.now, observer),
        ]

    def _ticker_items(self, readings: Sequence[Reading], now: float) -> Iterator[Segment]:
        for words in self.ticker.feed([reading for reading in readings if is_ticker(reading)], now):
            text, content = text_of(words), Content(self._language(), "screen", tuple(words))
            yield Segment(words[0].start, min(words[-1].end + 3, self.now), content, "ticker", shorten(text, 120))

    def open_segment(self) -> Segment:
        """What has been heard of stories that have not ended. Its kind is that of the last half minute."""
        recent = [sentence for sentence in self._own() if sentence.end > self.now - 30]
        return replace(self._segment(self.now), kind=self._kind(recent, self.now - 30, self.now))

    def latest(self, evidence: Evidence) -> Content:
        """The words of the block just fed, after enough earlier ones for any phrase that ends in it."""
        return Content(self._language(), "speech", tuple(self.words[-len(evidence.words) - 12 :]), evidence.checks)

    def title_at(self, time: float, model: Logistic) -> str:
        """For an early alert: the title that its story would have if the recording ended now."""
        return next((s.title for s in deepcopy(self).flush(model) if time < s.end and s.kind != "ticker"), "")

    def _take_words(self, evidence: Evidence) -> None:
        skipped = 0 if evidence.captioned else repeated(self.words, evidence.words)
        self.echo = self.echo if evidence.start < echo.LONGEST_ECHO and self.counted + len(self.words) < 4 else []
        skipped = max(skipped, echo.echoed(self.echo, evidence.words))
        self.last_words = echo.remember(self.last_words, evidence.words[skipped:])
        fresh = from_evidence(evidence, skipped, self.counted + len(self.words))
        if fresh and self.words and self.sentences[-1].passage.first >= self.heard:
            last = self.sentences[-1]
            if not is_break(self.words[-1], evidence.words[skipped]) and last.size + fresh[0].size <= LONGEST_SENTENCE:
                fresh[0] = join(self.sentences.pop(), fresh[0])
        self.spoken |= bool(fresh) and not evidence.captioned
        self.sentences += fresh
        self.words += evidence.words[skipped:]
        self.checks += [check for check in evidence.checks if fresh and check.end > fresh[0].start]

    def _own(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.passage.first >= self.counted]

    def _language(self) -> str:
        return self.language or guess_language(word.text for word in self.words[:300])

    def _weigh(self, observer: Observer, until: float) -> None:
        language = self._language()
        for sentence in self.sentences[: None if until > self.now else -1]:
            if sentence.passage.first >= self.heard:
                self.listener.hear(sentence)
                self.heard = sentence.passage.stop
        for index, sentence in enumerate(self.sentences):
            if self.weighed < sentence.start <= until and sentence.passage.first > self.counted:
                left, right = boundaries.sides(self.sentences, index)
                cues = boundaries.text_cues(left, right, language)
                if sentence.voice:
                    cues |= self.listener.cues(left, right)
                pause = left[-1].end, sentence.start
                cues |= (
                    self.viewer.cues(*pause) | self.screen.cues(*pause, self.now, language) | self.captions.cues(*pause)
                )
                self.gaps.append(Gap(*pause, cues))
                self.weighed = sentence.start
                observer(self.gaps[-1])

    def _decide(self, model: Logistic, observer: Observer, now: float, *, everything: bool) -> Iterator[Segment]:
        for scene in self.viewer.settle(self.listener.cuts, now):
            observer(scene)
        if self.words and self.words[0].start - self.start > WORDLESS:
            yield from self._close(self.words[0].start - 0.2, observer)
        until = inf if everything else self.now - CONTEXT
        self._weigh(observer, until)
        while self.gaps and self.gaps[0].start + RIVALRY <= until:
            gap = self.gaps.pop(0)
            own = [sentence for sentence in self._own() if sentence.start < gap.start]
            after = [sentence for sentence in self.sentences if gap.start <= sentence.start < gap.start + CONTEXT]
            length = gap.start - own[0].start
            if gap.start - gap.end > WORDLESS:
                yield from self._close(gap.end + 0.5, observer)
                yield from self._close(gap.start - 0.2, observer)
            elif length > LONGEST_STORY or boundaries.is_boundary(model, gap, self.gaps, own, after):
                yield from self._close(max(gap.start - 0.3, min((gap.end + gap.start) / 2, gap.start)), observer)

    def _kind(self, own: list[Sentence], start: float, end: float, observer: Observer = _unobserved) -> Kind:
        if not own:
            return "story"
        before = [s for s in self.sentences if own[0].start - 40 < s.end and s.start < own[0].start]
        cues = advert_cues(own, before, end - start, in_break=self.previous == "advert")
        observer(Stretch(start, end, cues))
        return kind_of(own, cues, self.previous)

    def _segment(self, end: float, observer: Observer = _unobserved) -> Segment:
        own = [sentence for sentence in self._own() if sentence.start < end or end >= self.now]
        parts = [Passage(s.passage.first - self.counted, s.passage.stop - self.counted, s.passage.vector) for s in own]
        words = tuple(self.words[: parts[-1].stop if parts else 0])
        checks = tuple(check for check in self.checks if check.start < end)
        language, screen = self._language(), self.screen.between(self.start, end, self.now, self._language())
        content = Content(
            language,
            "speech" if self.spoken else "caption",
            words,
            checks,
            self.captions.before(end),
            screen,
            pooled(parts),
        )
        prints = tuple(entry for entry in self.prints if entry[0] < end)
        return Segment(
            round(self.start, 2),
            round(end, 2),
            content,
            self._kind(own, self.start, end, observer),
            *summarise(content, parts),
            prints,
        )

    def _wordless_kind(self, segment: Segment) -> Kind:
        if segment.content.captions or any(line.role == "headline" for line in segment.content.screen):
            return "story"
        otherwise: Kind = "advert" if self.previous == "advert" else "story"
        if self.listener.bic.held:
            sounding = self.listener.silent(segment.start, segment.end) < (segment.end - segment.start) / 2
            return "music" if sounding and otherwise == "story" else otherwise
        # In timed text alone: news is captioned throughout, and adverts often not at all.
        return (
            "advert"
            if self.counted and not self.viewer.scenes and segment.end - segment.start > WORDLESS - 1
            else otherwise
        )

    def _close(self, end: float, observer: Observer) -> Iterator[Segment]:
        segment = self._segment(end, observer)
        count, length = len(segment.content.words), end - self.start
        if not count:
            segment = replace(segment, kind=self._wordless_kind(segment))
        if count or (length > 0.5 and (segment.kind != "story" or self.viewer.scenes or segment.content.captions)):
            yield segment
        self.previous = segment.kind
        self.start, self.counted, self.words = end, self.counted + count, self.words[count:]
        self.checks = self.checks[len(segment.content.checks) :]
        self.prints = self.prints[len(segment.prints) :]
        self.sentences = [s for s in self.sentences if s.end > end - HISTORY]
        self.spoken = self.spoken and bool(self.words)
        self.captions.forget(end)
        for part in (self.listener, self.viewer, self.screen):
            part.forget(end - 15)
