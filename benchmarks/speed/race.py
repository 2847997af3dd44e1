"""alertd and its peers on the same recordings, in turns, with their models loaded."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from rapidfuzz.distance import Levenshtein

from alertd.config import profiles
from alertd.config.settings import Settings
from alertd.evaluation.words import plain
from alertd.ingest.files import Placer
from alertd.pipeline import subjects, transcripts
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.pipeline.replay import Replay
from alertd.records.progress import strictly
from alertd.store.database import Database
from alertd.text.words import text_of
from benchmarks.data import librispeech, seconds_of
from benchmarks.inputs import Inputs
from benchmarks.rig.daemon import Home

Runner = Callable[[Path], tuple[float, str]]  # seconds taken, and the text
ROUNDS = 3


@contextmanager
def _peer(python: str, name: str) -> Iterator[Runner]:
    command = [python, str(Path(__file__).with_name("peer.py")), name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(path: Path) -> tuple[float, str]:
            assert process.stdin and process.stdout
            print(path, file=process.stdin, flush=True)
            seconds, text = json.loads(process.stdout.readline())
            return seconds, text

        yield ask


def _transcribe(engine: Engine, path: Path) -> tuple[float, str]:
    began = time.perf_counter()
    (transcript,) = strictly(transcripts.transcribe(engine, [path]))
    return time.perf_counter() - began, text_of(transcript.words)


def _pipeline(engine: Engine, home: Home, path: Path) -> tuple[float, str]:
    """Into an empty archive, so that nothing is a repeat."""
    with Database(Path(mkdtemp(dir=home.folder))) as db:
        matcher, judge, _ = subjects.prepare(db, engine, profiles.load(home.folder / "profiles", profiles.Known())[0])
        zone, began = Settings().zone, time.perf_counter()
        found = list(strictly(Replay(db, engine, Desk(matcher, judge, zone, time.time), Placer(zone)).run([path])))
        return time.perf_counter() - began, " ".join(text_of(outcome.story.content.words) for outcome in found)


def run(inputs: Inputs, python: str, peers: Sequence[str]) -> None:
    """Speeds are medians. A ratio is the median of those within each round, against the first runner."""
    said = plain(" ".join(librispeech(inputs.data).values()))
    with ExitStack() as stack:
        home = Home(Path(stack.enter_context(TemporaryDirectory())))
        inputs.watch_names(home)
        engine, theirs = stack.enter_context(Engine(Settings())), [stack.enter_context(_peer(python, p)) for p in peers]
        ours = {"transcribe": partial(_transcribe, engine), "pipeline": partial(_pipeline, engine, home)}
        close: dict[str, Runner] = {**dict(zip(peers[:1], theirs, strict=False)), **ours}
        runners = close | dict(zip(peers, theirs, strict=True))
        for runner in runners.values():
            runner(inputs.radio(0, 20))
        for path in (inputs.newscast, inputs.readings):
            turns: dict[str, list[tuple[float, str]]] = {name: [] for name in runners}
            for name in [*runners, *[*close] * (ROUNDS - 1)]:
                turns[name].append(runners[name](path))
            length, first = seconds_of(path), next(iter(turns.values()))
            for name, own in turns.items():
                heard, ratios = plain(own[0][1]), [a[0] / b[0] for a, b in zip(first, own, strict=False)]
                errors = Levenshtein.distance(said, heard) / len(said)
                print(
                    f"{path.name}, {name}: {length / median(seconds for seconds, _ in own):.1f} times real time,",
                    f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}),",
                    f"{errors:.1%} word errors" if path == inputs.readings else f"{len(heard)} words",
                    flush=True,
                )
