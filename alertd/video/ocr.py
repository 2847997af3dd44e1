"""RapidOCR's two networks, run directly: its own interface gives neither character posteriors nor places."""

from dataclasses import dataclass
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from alertd.inference.sessions import Session
from alertd.media.frames import Plane
from alertd.records.evidence import Word
from alertd.text.embedding import Vector

SEPARATOR = "•"
Box = tuple[int, int, int, int]  # left, top, right, bottom
_DETECTION_WIDTH, _LINE_HEIGHT, _STEP = 640, 48, 8  # pixels
_WIDEST = 4000
_SPACE = 0.1  # small text loses its spaces, so even a faint one counts
_BULLETS = frozenset("•·●○■□◆◇▪►▶★*|")


def model_folder() -> Path:
    """Found without importing the package, which is slow."""
    package = find_spec("rapidocr")
    return Path(package.origin or "").parent / "models" if package else Path()


def _tensor(picture: Plane, width: int, height: int) -> Vector:
    resized = cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if height < len(picture) else cv2.INTER_LINEAR
    )
    return np.ascontiguousarray(np.broadcast_to(resized.astype(np.float32) / 127.5 - 1, (1, 3, height, width)))


@dataclass(frozen=True)
class _Letter:
    text: str
    step: int
    probability: float
    rival: str
    rival_probability: float


def _word(letters: list[_Letter], scale: float) -> Word:
    """Its rival has the least certain letter replaced."""
    weakest = min(letters, key=lambda letter: letter.probability)
    confidence = float(np.prod([letter.probability for letter in letters]))
    share = confidence / weakest.probability * weakest.rival_probability
    rival = "".join(letter.rival if letter is weakest else letter.text for letter in letters)
    rivals = ((rival, round(share, 3)),) if share > 0.03 and rival.strip() else ()
    return Word(
        "".join(letter.text for letter in letters),
        letters[0].step * scale,
        (letters[-1].step + 1) * scale,
        round(confidence, 3),
        rivals,
    )


class Ocr:
    def __init__(self, folder: Path) -> None:
        self._detector, self._reader = (
            Session(max(folder.glob(f"*_{kind}*.onnx")), guard=False) for kind in ("det", "rec")
        )
        self._alphabet = ["", *self._reader.metadata["character"].splitlines(), " "]

    def find(self, picture: Plane, top: int = 0, bottom: int | None = None) -> list[Box]:
        """Horizontal lines of text, between two rows."""
        band, scale = picture[top:bottom], _DETECTION_WIDTH / picture.shape[1]
        rows = max(32, round(len(band) * scale / 32) * 32)
        heat = self._detector(x=_tensor(band, _DETECTION_WIDTH, rows))[0][0, 0]
        boxes = []
        for x, y, wide, high, area in cv2.connectedComponentsWithStats((heat > 0.3).astype(np.uint8))[2][1:].tolist():
            if wide > 1.5 * high >= 3 and area > 0.55 * wide * high and heat[y : y + high, x : x + wide].mean() > 0.45:
                grown = 0.8 * wide * high / (wide + high) + 0.5  # the network marks each line shrunk
                left, right = (
                    int(np.clip(edge / scale, 0, picture.shape[1]))
                    for edge in (x - 1.3 * grown, x + wide + 1.3 * grown)
                )
                upper, lower = (
                    top + int(np.clip(edge * len(band) / rows, 0, len(band)))
                    for edge in (y - grown, y + high + grown + 1)
                )
                boxes.append((left, upper, right, lower))
        return [box for box in boxes if box[3] - box[1] > 5]

    def _letters(self, line: Plane) -> tuple[list[_Letter], float]:
        width = min(max(4 * _STEP, round(line.shape[1] * _LINE_HEIGHT / len(line) / _STEP) * _STEP), _WIDEST)
        posteriors = self._reader(x=_tensor(line, width, _LINE_HEIGHT))[0][0]
        best = posteriors.argmax(axis=1)
        best[(best == 0) & (posteriors[:, -1] > _SPACE)] = len(self._alphabet) - 1
        letters = []
        for code, run in groupby(range(len(best)), best.__getitem__):
            if code:
                step = max(run, key=lambda step: posteriors[step, code])
                own, posteriors[step, [0, code]] = float(posteriors[step, code] + posteriors[step, 0]), 0
                rival = int(posteriors[step].argmax())
                letters.append(
                    _Letter(
                        self._alphabet[code], step, min(own, 1.0), self._alphabet[rival], float(posteriors[step, rival])
                    )
                )
        return letters, line.shape[1] / len(best)

    def read(self, line: Plane) -> list[Word]:
        """In place of times, the words hold their columns. A bullet or a wide gap is a SEPARATOR."""
        letters, scale = self._letters(line)
        words: list[Word] = []
        for is_gap, run in groupby(letters, lambda letter: letter.text == " " or letter.text in _BULLETS):
            own = list(run)
            word = _word(own, scale)
            apart = bool(words) and word.start - words[-1].end > 1.3 * len(line)
            if words and words[-1].text != SEPARATOR and (word.text.strip() if is_gap else apart):
                words.append(Word(SEPARATOR, word.start, word.start))
            words += [] if is_gap else [word]
        return words

    def read_all(self, picture: Plane) -> list[list[Word]]:
        """Every line of a picture, from the top."""
        boxes = sorted(self.find(picture), key=lambda box: (box[1] // max(1, (box[3] - box[1]) // 2), box[0]))
        return [words for left, top, right, bottom in boxes if (words := self.read(picture[top:bottom, left:right]))]
