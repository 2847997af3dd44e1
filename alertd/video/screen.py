"""The text on the screen during one block.

Only rows in which new, sharp and steady detail has appeared are looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np
from msgspec.structs import replace

from alertd.audio.activity import runs
from alertd.media.frames import Plane
from alertd.records.evidence import Reading, Word
from alertd.video import ticker
from alertd.video.ocr import Box, Ocr

INTERVAL = 0.5  # seconds between the frames that are looked at
_WIDEST, _COARSE = 1280, 480  # pixels
_EDGE, _STILL, _CHANGED = 45, 14, 30  # grey levels
_CELL, _DENSE = (40, 7), 0.16  # a few letters at the coarse size, and the share of it that their edges fill
_MOST_LINES = 14
_LEGIBLE = 0.6


def sample(luminance: Plane) -> Plane:
    scale = _WIDEST / luminance.shape[1]
    return np.asarray(
        cv2.resize(luminance, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if scale < 1
        else luminance.copy(),
        np.uint8,
    )


def _crop(picture: Plane, box: Box) -> Plane:
    return picture[box[1] : box[3], box[0] : box[2]]


def _unchanged(before: Plane, after: Plane) -> bool:
    """Along its whole length: one changed word is a new line."""
    size = max(1, round(before.shape[1] / len(before))), 1
    core = slice(len(before) // 5, len(before) - len(before) // 5)
    changed = (cv2.absdiff(before[core], after[core]) > 2 * _CHANGED).astype(np.float32)
    return float(cv2.resize(changed, size, interpolation=cv2.INTER_AREA).max()) < 0.12


def _overlaps(a: Box, b: Box) -> bool:
    wide, high = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return wide > 0.7 * (a[2] - a[0]) and high > 0.5 * max(a[3] - a[1], b[3] - b[1])


def is_legible(words: Sequence[Word]) -> bool:
    letters = sum(letter.isalnum() for word in words for letter in word.text)
    return letters > 1 and sum(word.confidence for word in words) > _LEGIBLE * len(words)


@dataclass
class _Line:
    box: Box
    picture: Plane
    words: list[Word]
    first: int  # frames
    last: int


@dataclass
class _Search:
    ocr: Ocr
    times: Sequence[float]
    frames: Sequence[Plane]
    lines: list[_Line] = field(default_factory=list)
    tickers: list[tuple[Box, int]] = field(default_factory=list)  # each with its first frame

    def run(self) -> None:
        height, width = self.frames[0].shape
        size = _COARSE, max(1, _COARSE * height // width)
        coarse = [np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), np.uint8) for frame in self.frames]
        examined = coarse[0].copy()
        for index, frame in enumerate(self.frames):
            for line in self.lines:
                line.last += line.last == index - 1 and _unchanged(line.picture, _crop(frame, line.box))
            if index == 0:
                self._look(index, 0, height)
            elif index % 2 == 0 and index + 1 < len(coarse):
                for top, bottom in self._fresh_rows(coarse[index], coarse[index + 1], examined, index):
                    self._look(index, top * height // size[1], bottom * height // size[1])
                    examined[top:bottom] = coarse[index][top:bottom]

    def _fresh_rows(self, now: Plane, then: Plane, examined: Plane, index: int) -> list[tuple[int, int]]:
        edges = cv2.morphologyEx(now, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)) > _EDGE
        steady = edges & (cv2.absdiff(now, then) < _STILL)
        changed = cv2.dilate((cv2.absdiff(now, examined) > _CHANGED).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        rows = np.asarray(cv2.blur((steady & changed).astype(np.float32), _CELL).max(axis=1) > _DENSE)
        scale = len(now) / len(self.frames[0])
        for line in self.lines:  # one that has just gone may have been replaced, or have come back
            rows[int(line.box[1] * scale) : int(line.box[3] * scale)] |= (
                bool(line.words) and index - 2 <= line.last < index
            )
        for box, _ in self.tickers:
            rows[int(box[1] * scale) : int(box[3] * scale) + 1] = False
        return runs(np.convolve(rows, np.ones(25), "same")[: len(rows)] > 0)

    def _look(self, index: int, top: int, bottom: int) -> None:
        frame, following = self.frames[index], self.frames[min(index + 1, len(self.frames) - 1)]
        known = [*(line.box for line in self.lines if line.last == index), *(box for box, _ in self.tickers)]
        boxes = sorted(self.ocr.find(frame, top, bottom), key=lambda box: (box[0] - box[2]) * (1 + box[1] / len(frame)))
        for box in boxes[:_MOST_LINES]:
            cut_off = (top > 0 and box[1] <= top) or (bottom < len(frame) and box[3] >= bottom)
            if cut_off or box[3] - box[1] > len(frame) / 3 or any(_overlaps(box, other) for other in known):
                continue
            picture, later = _crop(frame, box), _crop(following, box)
            if _unchanged(picture, later):
                self._read(box, picture, index)
            elif (
                box[2] - box[0] > frame.shape[1] / 6
                and abs(2 * box[1] / len(frame) - 1) > 0.5
                and (ticker.shift(picture, later) or 0) > 3
            ):
                self.tickers.append(((0, box[1], frame.shape[1], box[3]), index))
                known.append(self.tickers[-1][0])

    def _read(self, box: Box, picture: Plane, index: int) -> None:
        first = index
        while first and _unchanged(picture, _crop(self.frames[first - 1], box)):
            first -= 1
        words = self.ocr.read(picture)
        self.lines.append(_Line(box, picture, words if is_legible(words) else [], first, index))

    def _shares(self, box: Box) -> tuple[float, float, float, float]:
        height, width = self.frames[0].shape
        return round(box[0] / width, 3), round(box[1] / height, 3), round(box[2] / width, 3), round(box[3] / height, 3)

    def readings(self) -> list[Reading]:
        found = []
        for line in (line for line in self.lines if line.words):
            start, end = round(self.times[line.first], 2), round(self.times[line.last] + INTERVAL, 2)
            found.append(
                Reading(
                    start,
                    end,
                    self._shares(line.box),
                    tuple(replace(word, start=start, end=end) for word in line.words),
                )
            )
        for box, first in self.tickers:
            strips = [_crop(frame, box) for frame in self.frames[first:]]
            columns = ticker.extent(strips)
            if columns.stop - columns.start > box[2] / 4 and is_legible(
                words := ticker.read(self.ocr, self.times[first:], [s[:, columns] for s in strips])
            ):
                found.append(Reading(words[0].start, words[-1].end, self._shares(box), tuple(words), scrolling=True))
        return found


def read(ocr: Ocr, times: Sequence[float], frames: Sequence[Plane]) -> tuple[Reading, ...]:
    """Where the picture changes size, each stretch is read by itself."""
    found: list[Reading] = []
    for first, stop in pairwise(
        [0, *(i for i in range(1, len(frames)) if frames[i].shape != frames[i - 1].shape), len(frames)]
    ):
        if stop > first and min(frames[first].shape) >= 48:
            search = _Search(ocr, times[first:stop], frames[first:stop])
            search.run()
            found += search.readings()
    return tuple(found)
