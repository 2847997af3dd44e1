"""One decoding of a block's pictures, for both its frame features and its screen text."""

import cv2
import numpy as np
from msgspec.structs import replace

from alertd.media import frames
from alertd.records.evidence import Block, Cue, Frames, Pictures, Reading
from alertd.text.words import text_of
from alertd.video import features, screen
from alertd.video.ocr import Ocr


def look(ocr: Ocr, block: Block, pictures: Pictures) -> tuple[Frames | None, tuple[Reading, ...]]:
    times, small, sampled_at, sampled = [], [], list[float](), []
    for time, planes in frames.decode(pictures, block.start - features.MARGIN, block.end + features.MARGIN):
        times.append(time)
        small.append(features.shrink(planes))
        if time >= (sampled_at[-1] + screen.INTERVAL - 0.03 if sampled_at else block.start):
            sampled_at.append(time)
            sampled.append(screen.sample(planes[0]))
    return features.describe(times, small, block.start, block.end), screen.read(ocr, sampled_at, sampled)


def read_subtitle(ocr: Ocr, cue: Cue) -> Cue:
    """A bitmap subtitle as text."""
    picture = np.asarray(cv2.imdecode(np.frombuffer(cue.picture, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)
    return replace(
        cue, text="\n".join(text_of(words) for words in ocr.read_all(picture) if screen.is_legible(words)), picture=b""
    )
