"""Stitches the readings of a ticker into whole items, and gives each once however often it comes round."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from rapidfuzz import fuzz, process

from alertd.records.evidence import Reading, Word
from alertd.text.normalise import fold
from alertd.text.words import text_of
from alertd.video.ocr import SEPARATOR

_SHORTEST, _LONGEST = 3, 45  # words in an item
_OVERLAP = 25  # words on the screen at once, at most
_REMEMBERED = 300
_ONE_ROUND = 300.0  # seconds within which a ticker has usually come round
_FLIP_ROW = 0.91  # below this share of the height, a line that stands still is a ticker that flips


def is_ticker(reading: Reading) -> bool:
    return reading.scrolling or (reading.box[1] > _FLIP_ROW and len(reading.words) > 4)


def _is_news(word: str, known: str) -> bool:
    """A figure that has changed, or a word that is more than another reading of one."""
    return word not in known.split() if word.isdigit() else len(word) > 2 and fuzz.partial_ratio(word, known) < 75


def _overlap(old: Sequence[Word], new: Sequence[Word]) -> int:
    """How many of the new words the old ones end with. A word or two at the left edge may be misread."""
    tails = [fold(text_of(old[-count:])) for count in range(1, len(old) + 1)]
    fits = [
        (fuzz.ratio(tail, fold(text_of(new[skipped:stop]))) + min(len(tail), 40) / 4, stop)
        for count, tail in enumerate(tails, 1)
        for skipped in range(3)
        for stop in range(skipped + count - 1, min(skipped + count + 1, len(new)) + 1)
        if len(tail) > 5
    ]
    return max(fits)[1] if fits and max(fits)[0] > 92 else 0


class _Band(Struct):
    row: float
    tail: list[Word] = []  # the latest words, by which the next reading is joined on
    item: list[Word] = []
    whole: bool = False  # the item's beginning was seen


class Ticker(Struct):
    bands: list[_Band] = []
    fragments: list[list[Word]] = []  # items seen in part; each waits for a round, in case it comes whole
    known: list[str] = []

    def successor(self, *, continues: bool) -> Ticker:
        return Ticker(known=self.known if continues else [])

    def _is_new(self, words: Sequence[Word], *, whole: bool) -> bool:
        text = fold(text_of(words))
        if len(words) < _SHORTEST:
            return False
        twin = process.extractOne(
            text, self.known, scorer=fuzz.token_set_ratio if whole else fuzz.partial_ratio, score_cutoff=90
        )
        if twin and not any(_is_news(word, twin[0]) for word in text.split()):
            self.known.append(self.known.pop(twin[2]))
            return False
        self.known = [*self.known[-_REMEMBERED:], text]
        return True

    def _end_item(self, band: _Band, *, seen_end: bool) -> Iterator[list[Word]]:
        item, whole, band.item, band.whole = band.item, band.whole and seen_end, [], seen_end
        if not whole:
            self.fragments += [item] if item else []
        elif self._is_new(item, whole=True):
            yield item

    def _scroll(self, reading: Reading) -> Iterator[list[Word]]:
        band = next((band for band in self.bands if abs(band.row - reading.box[1]) < 0.03), None)
        if band is None:
            self.bands.append(band := _Band(reading.box[1]))
        joined = _overlap(band.tail, reading.words)
        if not joined:
            yield from self._end_item(band, seen_end=False)
        for word in reading.words[joined:]:
            band.item += [word] if word.text != SEPARATOR else []
            if word.text == SEPARATOR or len(band.item) >= _LONGEST:
                yield from self._end_item(band, seen_end=True)
        band.tail = list(reading.words[-_OVERLAP:])

    def feed(self, readings: Sequence[Reading], now: float) -> Iterator[list[Word]]:
        """The items that are complete and new. With `now` infinite, also those that never will be complete."""
        for reading in readings:
            if reading.scrolling:
                yield from self._scroll(reading)
            elif self._is_new(reading.words, whole=True):
                yield list(reading.words)
        for band in self.bands:
            if band.item and now - band.item[-1].end > 30:
                yield from self._end_item(band, seen_end=False)
        due = [item for item in self.fragments if now - item[-1].end > _ONE_ROUND]
        self.fragments = [item for item in self.fragments if item not in due]
        yield from (item for item in sorted(due, key=len, reverse=True) if self._is_new(item, whole=False))
