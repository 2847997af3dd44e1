"""Screen text: the words read in `tv-frames`, and the cost of reading and of frame features.

    python -m benchmarks.screen DATA [VIDEO...]

Precision counts the words read in the lines that hold labelled words, since only headlines and straps are labelled.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from alertd.ingest.blocks import FileSource
from alertd.media.probe import Preference
from alertd.text.words import text_of
from alertd.video import analysis, screen
from alertd.video.ocr import Ocr, model_folder


def tokens(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.upper()))


def main(data: Path, *videos: Path) -> None:
    ocr, right, labelled, read = Ocr(model_folder()), 0, 0, 0
    for line in (data / "tv-frames/labels.tsv").read_text().splitlines()[1:]:
        name, headline, strap = line.split("\t")[:3]
        frame, true = (
            screen.sample(np.asarray(cv2.imread(str(data / "tv-frames" / name), cv2.IMREAD_GRAYSCALE), np.uint8)),
            tokens(f"{headline} {strap}"),
        )
        lines = [tokens(text_of(reading.words)) for reading in screen.read(ocr, [0, 0.5], [frame, frame])]
        found = sum((own for own in lines if (own & true).total() > own.total() / 2), Counter[str]())
        right, labelled, read = right + (found & true).total(), labelled + true.total(), read + found.total()
    print(f"tv-frames: recall {right / labelled:.3f} of {labelled} words, precision {right / read:.3f}")

    plain, reading = screen.read, [0.0]

    def timed(*arguments: object) -> object:
        reading[0] -= time.thread_time()
        result = plain(*arguments)  # type: ignore[arg-type]
        reading[0] += time.thread_time()
        return result

    screen.read = timed  # type: ignore[assignment]
    for path in (*sorted(data.glob("tv-clips/*.mp4")), *videos):
        blocks, reading[0] = list(FileSource(path, Preference()).blocks()), 0.0
        began = time.thread_time()
        ticker = any(
            own.scrolling
            for readings in [analysis.look(ocr, b, b.pictures)[1] for b in blocks if b.pictures]
            for own in readings
        )
        rest = time.thread_time() - began - reading[0]
        print(
            f"{path.name}{' (ticker)' * ticker}: screen text {reading[0] / blocks[-1].end:.3f}, decoding"
            f" and features {rest / blocks[-1].end:.3f} s/s"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
