"""Rebuilds names.json, and prints its figures by cross-validation over recordings.

    python -m models.rebuild.names DATA

The names watched are the rare capitalised words of the scripts, and twice as many from Wikipedia's events. A lesson
is the best candidate for a name that the transcript of a recording does not spell; it is true if the script holds it.
"""

import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from alertd.audio.signal import Signal
from alertd.evaluation.words import calibration_error
from alertd.inference.cache import default_cache
from alertd.inference.trained import Logistic, shipped
from alertd.ingest.cutter import cut
from alertd.matching.interests import HIT_THRESHOLDS
from alertd.pipeline.loading import speech_model
from alertd.speech import candidates, spotter
from alertd.speech.lattice import confusion_network
from alertd.speech.recogniser import recognise
from alertd.speech.utterance import encode
from alertd.text.language import zipf
from benchmarks.data import names_in, rows, sound


def lessons(path: Path, names: tuple[str, ...]) -> list[tuple[dict[str, float], bool]]:
    model, said, spelled = (
        speech_model(default_cache()),
        set(re.findall(r"\w+", path.with_suffix(".txt").read_text().lower())),
        set(),
    )
    best: dict[str, dict[str, float]] = {}
    for utterance in filter(None, (encode(model, Signal.of(block)) for block in cut([sound(path)]))):
        words = confusion_network(recognise(model, utterance, None))
        spelled |= {part for word in words for part in re.findall(r"\w+", word.text.lower())}
        proposed = candidates.propose(words, candidates.index(names), "en")
        for candidate, cues in zip(proposed, spotter.measure(model, utterance, words, proposed, "en"), strict=True):
            name = candidate.spelling.lower()
            best[name] = max(best.get(name, cues), cues, key=lambda own: own["shortfall"])
    return [(cues, name in said) for name, cues in best.items() if name not in spelled]


def main(data: Path) -> None:
    paths = sorted(data.glob("voa-stories/*.mp3"))
    own = {name for path in paths for name in names_in(path.with_suffix(".txt").read_text()) if zipf(name, "en") < 4}
    counts = Counter(
        name for row in rows(data / "topic-corpora/wikipedia-events.jsonl.gz") for name in names_in(row["text"])
    )
    others = sorted(name for name, count in counts.items() if count >= 3 and zipf(name, "en") < 4.5 and name not in own)
    names = tuple(sorted({*own, *random.Random(0).sample(others, 2 * len(own))}))
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lessons, paths, [names] * len(paths)))
    scored = []
    for held in found:
        model = Logistic.fit([row for other in found if other is not held for row in other])
        scored += [(model(cues), true) for cues, true in held]
    Logistic.fit([row for own_rows in found for row in own_rows]).save(shipped("names.json"))
    confidences, truths = zip(*scored, strict=True)
    print(f"{len(scored)} candidates, {sum(truths)} true; calibration {calibration_error(confidences, truths):.3f}")
    for name, threshold in HIT_THRESHOLDS.items():
        print(name, Counter(true for confidence, true in scored if confidence >= threshold))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
