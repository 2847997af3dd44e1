"""Captions that accompany recognised speech.

Live captions run seconds late, so they are moved to when they were said.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from alertd.records.evidence import Word
from alertd.text.sound import letters

_LATEST, _EARLIEST = 25.0, 3.0  # seconds that a caption may be late, or early


class Captions(Struct):
    words: list[Word] = []
    delay: float = 0.0

    def feed(self, captions: Sequence[Word], speech: Sequence[Word]) -> None:
        """A word that was also heard takes that time. The others are moved by the delay of those around them."""
        if not captions:
            return
        heard = [word for word in speech if captions[0].start - _LATEST < word.start < captions[-1].start + _EARLIEST]
        blocks = SequenceMatcher(
            None, [letters(w.text) for w in captions], [letters(w.text) for w in heard], False
        ).get_matching_blocks()
        delays = {
            run.a + i: captions[run.a + i].start - heard[run.b + i].start
            for run in blocks
            if run.size > 1
            for i in range(run.size)
        }
        self.delay = median(delays.values()) if len(delays) > 2 else self.delay
        for index, word in enumerate(captions):
            nearest = min(delays, key=lambda other: abs(other - index), default=-9)
            delay = delays[nearest] if abs(nearest - index) < 4 else self.delay
            start = round(max(word.start - delay, self.words[-1].start if self.words else 0.0), 2)
            self.words.append(replace(word, start=start, end=round(start + word.end - word.start, 2)))

    def before(self, end: float) -> tuple[Word, ...]:
        return tuple(word for word in self.words if word.start < end)

    def cues(self, end: float, start: float) -> dict[str, float]:
        """`>>>` is the captioner's mark for a new story."""
        return (
            {"story_mark": 1.0}
            if any(word.text.startswith(">>>") and end - 1 < word.start < start + 1.5 for word in self.words)
            else {}
        )

    def forget(self, before: float) -> None:
        self.words = self.words[len(self.before(before)) :]
