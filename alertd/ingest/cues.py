"""Gives each block the captions of its time, each word once."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter

from alertd.media.captions import Cea608
from alertd.media.packets import Coded
from alertd.records.evidence import Cue
from alertd.text.captions import unrolled

LEAD_IN = 15.0  # seconds of earlier captions, against which a roll-up's repeated lines are known


class CueFeed:
    def __init__(self) -> None:
        self._track: list[Cue] = []
        self._embedded: list[Cue] = []  # CEA-608 counts only where there is no track
        self._decoder = Cea608()

    def add(self, cues: Iterable[Cue]) -> None:
        self._track += cues

    def tap(self, packets: Iterable[Coded]) -> Iterator[Coded]:
        """Passes the packets on, and reads the captions in them."""
        for coded in packets:
            self._embedded += self._decoder.feed(coded.packet)
            yield coded
        self._embedded += self._decoder.feed(None)

    def take(self, start: float, end: float) -> tuple[Cue, ...]:
        """A CEA-608 screen is known only once it has ended, so it goes with the block in which it does."""
        held, time = (self._track, attrgetter("start")) if self._track else (self._embedded, attrgetter("end"))
        del held[: max(0, bisect_left(held, start - LEAD_IN, key=time) - 1)]
        due = held[: bisect_left(held, end, key=time)]
        return tuple(
            cue
            for cue in (due if any(cue.picture for cue in due) else unrolled(due))
            if time(cue) >= start or not start
        )
