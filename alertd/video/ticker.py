"""Reads a scrolling ticker once for a whole block, by stitching its frames into one long strip."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from msgspec.structs import replace

from alertd.audio.activity import runs, smooth
from alertd.media.frames import Plane
from alertd.records.evidence import Word
from alertd.text.embedding import Vector
from alertd.video.ocr import Ocr

_ALIKE = 0.6
_PIECE = 45  # line heights that are read at once; the network loses letters in a longer line


def _strokes(strip: Plane) -> Vector:
    """The upright edges in the middle rows, which the picture behind a ticker hardly touches."""
    return np.asarray(cv2.Sobel(strip[len(strip) // 4 : -(len(strip) // 4)], cv2.CV_32F, 1, 0), np.float32)


def shift(before: Plane, after: Plane) -> int | None:
    """How many pixels a strip has moved to the left, if it has only moved."""
    skipped = after.shape[1] // 4  # a logo or clock may cover the left end
    search, sought = _strokes(before)[:, skipped:], _strokes(after)[:, skipped : 3 * skipped]
    if sought.shape[1] < 8 or sought.std() < 15:
        return None
    _, best, _, (place, _) = cv2.minMaxLoc(cv2.matchTemplate(search, sought, cv2.TM_CCOEFF_NORMED))
    return place if best > _ALIKE else None


def extent(strips: Sequence[Plane]) -> slice:
    """The columns that scroll, without a logo or clock beside them: those that the shift explains better than rest."""
    gain = np.zeros(strips[0].shape[1], np.float32)
    for before, after in pairwise(strips):
        if moved := shift(before, after):
            old, new = _strokes(before), _strokes(after)
            explained = (np.abs(old - new)[:, :-moved] - 1.5 * np.abs(old[:, moved:] - new[:, :-moved])).mean(axis=0)
            gain += (
                np.pad(explained, (0, moved), "reflect")
                if np.abs(old - new)[:, -moved:].mean() > 15
                else np.pad(explained, (0, moved))
            )
    moving = smooth(gain, 2 * len(strips[0])) > 0.1 * max(float(gain.max()), 1)
    return slice(*max(runs(moving), key=lambda run: run[1] - run[0], default=(0, 0)))


def _stitch(times: Sequence[float], strips: Sequence[Plane]) -> tuple[Plane, list[int], list[float]]:
    """The strip, and how far it reached at each time. A frame in which the ticker is covered is passed over."""
    whole, last, width = strips[0], strips[0], strips[0].shape[1]
    reached, moments, edge = [width], [times[0]], min(len(whole), width // 8)  # text often fades in at the edge
    for time, strip in zip(times[1:], strips[1:], strict=True):
        if moved := shift(last, strip):
            whole, last = np.hstack([whole[:, :-edge], strip[:, width - moved - edge :]]), strip
            reached.append(reached[-1] + moved)
            moments.append(time)
    return whole, reached, moments


def read(ocr: Ocr, times: Sequence[float], strips: Sequence[Plane]) -> list[Word]:
    """Each word with the time at which it came on. The two at the ends, which may be cut, are left out."""
    strip, reached, moments = _stitch(times, strips)
    words: list[Word] = []
    left, size = 0, _PIECE * len(strip)
    while True:
        found = [
            replace(word, start=word.start + left, end=word.end + left)
            for word in ocr.read(strip[:, left : left + size])
        ]
        last = left + size >= strip.shape[1]
        kept = found[:-1] if last or len(found) < 4 else found[:-2]
        words += [word for word in kept if not words or word.start >= words[-1].end]
        if last:
            break
        left = max(left + size // 2, int(words[-1].start) - len(strip) // 4 if words else 0)
    came = [round(float(np.interp(word.end, reached, moments)), 2) for word in words]
    return [replace(word, start=time, end=time) for word, time in zip(words, came, strict=True)][1:]
