"""Follows each line of screen text through time, merges its readings, and tells what it is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz

from alertd.records.evidence import Reading, ScreenLine, Word
from alertd.text.language import zipf
from alertd.text.sound import letters
from alertd.text.words import bare, text_of

_SAME_LINE, _MOST_READINGS = 90, 5
_FIXED = 300.0  # seconds on the screen after which a small line is furniture
_FURNITURE = re.compile(
    r"\W*(?:(?:live|hd|direct|en direct|ao vivo|breaking(?: news)?|\d\d?[:.h]\d\d(?::\d\d)?|[ap]m|[a-z]{1,3}t)\b\W*)+",
    re.I,
)
_JOB = re.compile(
    r",|\(|\b(?:correspondent|reporter|editor|minister\w*|secretary|president|spokes\w+|speaker|director|chief|analyst|mayor|"
    r"professor|senator|governor|leader|resident|witness|head|chair\w*|korrespondent\w*|sprecher\w*|ministre|porte-parole)\b",
    re.I,
)


def merged(readings: Sequence[Sequence[Word]]) -> tuple[Word, ...]:
    """The surest reading's words, each with its mean posterior over the readings and with their alternatives."""
    pivot = max(readings, key=lambda words: sum(word.confidence for word in words))
    votes: list[defaultdict[str, float]] = [defaultdict(float) for _ in pivot]
    for words in readings:
        for _, first, stop, start, end in SequenceMatcher(
            None, [w.text for w in pivot], [w.text for w in words], False
        ).get_opcodes():
            aligned = words[start:end] if stop - first == end - start else pivot[first:stop]
            for vote, word in zip(votes[first:stop], aligned, strict=True):
                for text, share in ((word.text, word.confidence), *word.rivals):
                    vote[text] += share / len(readings)
    ranked = [
        sorted(((text, round(share, 3)) for text, share in vote.items()), key=lambda entry: -entry[1]) for vote in votes
    ]
    return tuple(
        Word(own[0][0], word.start, word.end, own[0][1], tuple(own[1:4]))
        for word, own in zip(pivot, ranked, strict=True)
    )


class _Line(Struct):
    start: float
    end: float
    box: tuple[float, float, float, float]
    readings: list[tuple[Word, ...]]

    @property
    def text(self) -> str:
        return text_of(self.readings[0])

    def is_under(self, other: _Line) -> bool:
        height = other.box[3] - other.box[1]
        together = self.start < other.end and other.start < self.end
        return together and abs(self.box[1] - other.box[3]) < 0.7 * height and abs(self.box[0] - other.box[0]) < 0.08


def _is_name(line: _Line, language: str) -> bool:
    words = [bare(word) for word in re.split(r"[|(•,]", line.text)[0].split()]
    return 2 <= len(words) <= 3 and all(word[:1].isupper() and zipf(word, language) < 5.0 for word in words)


class Screen(Struct):
    lines: list[_Line] = []
    seen: dict[str, float] = {}  # seconds on the screen, of small lines
    headlines: list[str] = []  # the latest, to tell a new one from one shown again

    def successor(self) -> Screen:
        return Screen(seen={key: seconds for key, seconds in self.seen.items() if seconds > _FIXED})

    def feed(self, readings: Sequence[Reading]) -> None:
        for reading in readings:
            text = text_of(reading.words)
            if reading.box[2] - reading.box[0] < 0.25:
                self.seen[letters(text)] = self.seen.pop(letters(text), 0.0) + reading.end - reading.start
                self.seen = dict([*self.seen.items()][-200:])
            nearby = (
                line
                for line in reversed(self.lines)
                if reading.start - line.end < 2 and abs(line.box[1] - reading.box[1]) < 0.03
            )
            line = next((line for line in nearby if _same_text(line.text, text)), None)
            if line:
                line.end, line.readings = reading.end, [*line.readings, reading.words][:_MOST_READINGS]
            else:
                self.lines.append(_Line(reading.start, reading.end, reading.box, [reading.words]))

    def _is_furniture(self, line: _Line, now: float) -> bool:
        """Logos and clocks. Early in a recording, a small line in a corner that has been there nearly all the time."""
        seconds, (left, _, right, _) = self.seen.get(letters(line.text), 0.0), line.box
        in_corner = (right < 0.3 or left > 0.7) and len(line.text.split()) <= 2 and "," not in line.text
        clock = _FURNITURE.fullmatch(line.text) and re.search(r"\d|live|hd|direct|vivo|breaking", line.text, re.I)
        return bool(clock) or seconds > _FIXED or (in_corner and seconds > 0.4 * now)

    def _role(self, line: _Line, language: str) -> ScreenLine:
        (left, top, right, bottom), words = line.box, merged(line.readings)
        below = next((other for other in self.lines if other.is_under(line)), None)
        above = next((other for other in self.lines if line.is_under(other)), None)

        def is_strap(name: _Line, job: _Line | None) -> bool:
            described = (
                _JOB.search(job.text) or len(job.text.split()) <= 3
                if job
                else _JOB.search(name.text) or len(name.text.split()) == 2
            )
            return bool(described) and _is_name(name, language)

        if top > 0.55 and (is_strap(line, below) or (above and is_strap(above, line))):
            return ScreenLine(line.start, line.end, "strap", words)
        prominent = (
            top > 0.55
            and right - left > 0.25
            and bottom - top > 0.03
            and len(words) >= 3
            and line.end - line.start >= 1.5
        )
        return ScreenLine(line.start, line.end, "headline" if prominent else "other", words)

    def between(self, start: float, end: float, now: float, language: str) -> tuple[ScreenLine, ...]:
        """A line belongs to a story if it is up for a good part of it: captions linger past a boundary."""
        found = []
        for line in self.lines:
            first, last = max(start, line.start), min(end, line.end)
            if last - first > min(4.0, (line.end - line.start) / 2) - 0.01 and not self._is_furniture(line, now):
                own = self._role(line, language)
                found.append(
                    ScreenLine(first, last, own.role, tuple(replace(word, start=first, end=last) for word in own.words))
                )
        return tuple(sorted(found, key=lambda line: line.start))

    def cues(self, end: float, start: float, now: float, language: str) -> dict[str, float]:
        """To be asked once for each gap, in order."""
        shown = [line for line in self.between(end - 6, start + 12, now, language) if line.role == "headline"]
        fresh = [
            line
            for line in shown
            if line.start < start + 3 and not any(_same_text(text_of(line.words), old) for old in self.headlines)
        ]
        self.headlines = [*self.headlines, *(text_of(line.words) for line in fresh)][-10:]
        if any(line.start > end - 1.5 for line in fresh):
            return {"headline_new": 1.0}
        return {"headline_stays": 1.0} if any(line.start < end - 2 and line.end > start + 4 for line in shown) else {}

    def forget(self, before: float) -> None:
        self.lines = [line for line in self.lines if line.end > before]


def _same_text(a: str, b: str) -> bool:
    """Two readings of one line differ in a letter here and there, never in a figure or a whole word."""
    changed = set(a.casefold().split()) ^ set(b.casefold().split())
    twins = all(
        any(fuzz.partial_ratio(word, other) >= 70 for other in changed - {word}) or len(word) < 3 for word in changed
    )
    return (
        fuzz.ratio(letters(a), letters(b)) >= _SAME_LINE
        and re.findall(r"\d\d+", a) == re.findall(r"\d\d+", b)
        and twins
    )
