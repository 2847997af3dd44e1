"""Names found by the best path, the lattice and the full method, clean and over music; and the cost of each stage.

    python -m benchmarks.names DATA

A pair of recording and name is true if `names.tsv` lists it. With 5,000 names, the others come from Wikipedia's events.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

from alertd.audio.signal import Signal
from alertd.config.profiles import Interest, Profile
from alertd.inference.cache import default_cache
from alertd.ingest.cutter import cut
from alertd.matching.interests import Matcher
from alertd.pipeline.loading import speech_model
from alertd.records.evidence import NameCheck, Word
from alertd.records.stories import Content, Recording, Story
from alertd.records.units import SAMPLE_BYTES, to_seconds
from alertd.speech import candidates, spotter
from alertd.speech.lattice import confusion_network
from alertd.speech.recogniser import recognise
from alertd.speech.utterance import encode
from benchmarks.data import over_music, sound
from benchmarks.inputs import Inputs

COSTS: defaultdict[str, float] = defaultdict(float)


@contextmanager
def timed(stage: str) -> Iterator[None]:
    began = time.thread_time()
    yield
    COSTS[stage] += time.thread_time() - began


def watching(names: list[str], per_profile: int = 5) -> Matcher:
    readers = []
    for first in range(0, len(names), per_profile):
        interests = tuple(Interest.model_validate({"mentions": name}) for name in names[first : first + per_profile])
        readers.append(Profile.model_construct(email="", interests=interests))
        readers[-1]._name = str(first)
    return Matcher(readers)


def find(pcm: bytes, matchers: dict[str, Matcher]) -> dict[str, set[str]]:
    model, words, checks = speech_model(default_cache()), list[Word](), {size: list[NameCheck]() for size in matchers}
    for block in cut([pcm]):
        with timed("encoder"):
            utterance = encode(model, Signal.of(block))
        if utterance:
            with timed("decoder and lattice"):
                own = confusion_network(recognise(model, utterance, None))
            words += own
            for size, matcher in matchers.items():
                with timed(size):
                    checks[size] += spotter.check(
                        model, utterance, own, candidates.propose(own, candidates.index(matcher.names), "en"), "en"
                    )

    def alerts(size: str, content: Content) -> set[str]:
        return {m.interest for m in matchers[size].match(Story("", Recording("", "file", "", ""), 0, 0, content), {})}

    lattice = Content(words=tuple(words))
    found = {
        "best path": alerts("150 names", Content(words=tuple(replace(w, confidence=1.0, rivals=()) for w in words))),
        "lattice": alerts("150 names", lattice),
    }
    for size in matchers:
        with timed(size):
            found[f"full method, {size}"] = alerts(size, replace(lattice, checks=tuple(checks[size])))
    return found


def main(data: Path) -> None:
    folder = data / "voa-stories"
    paths, names = sorted(folder.glob("*.mp3")), Inputs(data, Path()).names
    true = {tuple(line.split("\t")) for line in (folder / "names.tsv").read_text().splitlines()[1:]}
    matchers = {"150 names": watching(names()), "5,000 names": watching(names(5000))}
    clean, tracks = list(map(sound, paths)), [sound(path) for path in sorted(data.glob("music/*.ogg"))]
    seconds = to_seconds(sum(map(len, clean)) // SAMPLE_BYTES)
    mixed = (over_music(pcm, track, 10) for pcm, track in zip(clean, cycle(tracks)))
    for condition, sounds, own in (
        ("clean", clean, matchers),
        ("over music at 10 dB", mixed, {"150 names": matchers["150 names"]}),
    ):
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(find, sounds, cycle([own])))
        for method in results[0]:
            found = {(path.stem, name) for path, result in zip(paths, results, strict=True) for name in result[method]}
            right = len(found & true)
            print(
                f"| {condition} | {method} | {right / len(true):.3f} | {right / len(found):.3f} |"
                f" {(len(found) - right) / seconds * 3600:.1f} |",
                flush=True,
            )
        if condition == "clean":
            print(
                "processor seconds per second:",
                {stage: round(cost / seconds, 4) for stage, cost in COSTS.items()},
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
