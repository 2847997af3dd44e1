"""The share of each stage in a command's processor time, from py-spy's samples of all its Python processes."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

#: A sample counts for the first stage that its stack matches.
STAGES = {
    "start-up": r"importlib|_loaded|_frequencies|_built_in|shipped_world|_parser ",
    "encoder": r"encode \([^)]*speech/model",
    "names": r"speech/(spotter|candidates)",
    "decoder": r"speech/",
    "screen text": r"video/(screen|ocr|ticker)",
    "video decoding": r"media/(frames|packets)",
    "video features": r"video/",
    "embeddings": r"sentences \([^)]*text/embedding",
    "topics": r"alertd/topics/",
    "audio": r"alertd/audio/|ingest/cutter",
    "matching": r"alertd/matching/",
    "stories": r"alertd/stories/",
    "store": r"alertd/store/",
    "settings and profiles": r"alertd/config/",
    "mail and pages": r"alertd/(delivery|web)/",
    "other": "",
}


def shares(samples: Path) -> str:
    counts: Counter[str] = Counter()
    for line in samples.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        stack = re.sub(r'process \d+:".*?";', "", stack)
        counts[next(stage for stage, pattern in STAGES.items() if re.search(pattern, stack))] += int(count)
    return ", ".join(
        f"{stage} {n / counts.total():.0%}" for stage, n in counts.most_common() if n > counts.total() / 50
    )


@contextmanager
def sampling(process: int, samples: Path) -> Iterator[None]:
    """Without pausing the process. It needs the right to trace it."""
    options = ["--subprocesses", "--nonblocking", "--full-filenames", "--rate", "20", "--format", "raw"]
    command = [Path(sys.executable).with_name("py-spy"), "record", *options, "--output", samples, "--pid", process]
    with subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as spy:
        try:
            yield
        finally:
            spy.send_signal(2)
