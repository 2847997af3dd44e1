"""From captions as they are shown to each word once, with a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from alertd.records.evidence import Cue, Word

_CONFIDENCE = 0.97  # captioners make mistakes too
_SLOWEST = 0.12  # seconds a letter; a caption stays up for longer than it takes to say
_CONTINUOUS = 1.0  # seconds between two screens of one roll-up


def _overlap(shown: Sequence[list[str]], lines: Sequence[list[str]]) -> int:
    """How many words at the top of the screen were already on it, the last line perhaps half written."""
    words = [word for line in lines for word in line]
    for first in range(len(shown)):
        old = [word for line in shown[first:] for word in line]
        grown = (
            len(old) > 1
            and words[: len(old) - 1] == old[:-1]
            and "".join(words[len(old) - 1 : len(old)]).startswith(old[-1])
        )
        if words[: len(old)] == old:
            return len(old)
        if grown:
            return len(old) - 1
    return 0


def unrolled(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Without the lines that a roll-up shows again. Cues that start together are one screen."""
    shown: list[list[str]] = []
    until = float("-inf")
    for _, group in groupby(cues, lambda cue: cue.start):
        screen = list(group)
        lines = [line.split() for cue in screen for line in cue.text.splitlines() if line.strip()]
        known = _overlap(shown, lines) if screen[0].start - until < _CONTINUOUS else 0
        if fresh := [word for line in lines for word in line][known:]:
            yield replace(screen[0], end=screen[-1].end, text=" ".join(fresh))
        shown, until = [*shown[-3:], *lines] if not known else lines, screen[-1].end


def timed_words(cues: Sequence[Cue]) -> tuple[Word, ...]:
    """Each cue's time is shared among its words by their length. A speaker or story mark joins the word after it."""
    words = []
    for cue, following in zip(cues, [*(cue.start for cue in cues[1:]), float("inf")], strict=False):
        texts = [text.replace("\0", " ") for text in cue.text.replace(">> ", ">>\0").split()]
        size = sum(len(text) + 1 for text in texts)
        step = min(max(min(cue.end, following) - cue.start, 0) / max(size, 1), _SLOWEST)
        time = cue.start
        for text in texts:
            words.append(Word(text, round(time, 2), round(time := time + step * (len(text) + 1), 2), _CONFIDENCE))
    return tuple(words)
