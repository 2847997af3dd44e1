"""The daemon with hundreds of real captures and 1,000 profiles, and recorded evidence in place of analysis.

    python -m benchmarks.coordinator DATA WORK [CHANNELS]

The channels share stretches of five minutes from `radio-shows`, so most stories are also found as repeats. Evidence is
recorded once, into WORK. Once all are recording, the main process is held to one core.
"""

import os
import pickle
import sys
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from alertd.cli.app import main as command_line
from alertd.config.settings import Settings
from alertd.ingest.blocks import FileSource
from alertd.media.probe import Preference
from alertd.pipeline.engine import Engine
from alertd.records.evidence import Block, Evidence
from alertd.store import coverage
from alertd.store.database import Database
from benchmarks.data import seconds_of
from benchmarks.inputs import Inputs
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer

PROFILES = 1000
LENGTH, APART, SETTLING, MEASURED = 290, 240, 45, 180  # seconds


def record(inputs: Inputs, stretches: list[Path]) -> Path:
    """Each block's evidence, by a digest of its sound."""
    if not (path := inputs.work / "evidence.pickle").exists():
        names = tuple(sorted(inputs.names(5 * PROFILES)))
        blocks = (block for stretch in stretches for block in FileSource(stretch, Preference()).blocks())
        with Engine(Settings()) as engine:
            jobs = engine.ahead((sha256(block.pcm).digest(), engine.analyse(block, None, names)) for block in blocks)
            path.write_bytes(pickle.dumps({digest: pickle.dumps(job.result()) for digest, job in jobs}))
    return path


def run_daemon(recorded: dict[bytes, bytes]) -> None:
    def analyse(_: Engine, block: Block, *__: object) -> Future[Evidence]:
        future: Future[Evidence] = Future()
        future.set_result(pickle.loads(recorded[sha256(block.pcm).digest()]))
        return future

    Engine.analyse = analyse  # type: ignore[assignment, method-assign]
    command_line()


def confine(home: Home) -> None:
    """The main process to one core, and the captures and servers to the rest."""
    own, *rest = os.sched_getaffinity(0)
    for process in (*home.family(), psutil.Process()):
        with suppress(psutil.Error, OSError):
            for thread in process.threads():
                os.sched_setaffinity(thread.id, [own] if process is home.process else rest)


def main(inputs: Inputs, count: int = 200) -> None:
    starts = range(0, int(seconds_of(inputs.shows)) - LENGTH, APART)
    stretches = [inputs.radio(start, LENGTH, inputs.shows) for start in starts]
    recorded = record(inputs, stretches)
    with ExitStack() as stack:
        mail = stack.enter_context(MailServer())
        urls = [stack.enter_context(servers.from_the_start(path.read_bytes())).url for path in stretches]
        channels = [{"name": f"radio-{number}", "url": urls[number % len(urls)]} for number in range(count)]
        folder = Path(stack.enter_context(TemporaryDirectory(dir=inputs.work)))
        home = stack.enter_context(Home(folder, mail=mail.settings, channels=channels))
        home.configure(web={**home.web, "url": home.url})
        inputs.subscribe(home, PROFILES)
        home.program = [sys.executable, "-m", "benchmarks.coordinator"]
        home.start(environment={"RECORDED": str(recorded), "PYTHONPATH": str(Path(__file__).parent.parent)})
        eventually(lambda: is_listening(home.port))
        backlogs = []
        with Database(home.state) as db:

            def observe() -> None:
                for _ in range(MEASURED // 15):
                    time.sleep(15)
                    backlogs.append(np.percentile([*coverage.backlog(db).values()], [50, 100]).round().tolist())

            began = time.monotonic()
            eventually(lambda: len(coverage.capturing(db)) == count)
            print(f"{count} channels were recording after {time.monotonic() - began:.0f} s", flush=True)
            confine(home)
            time.sleep(SETTLING)
            cores = home.cores_over(observe)
            print("cores:", {kind: round(share, 3) for kind, share in cores.items()})
            print(f"ffmpeg for each channel: {cores['ffmpeg'] / count:.4f} cores")
            print("median and longest backlog, in s:", backlogs)
            print(
                f"gaps: {len(coverage.gaps(db, 0, time.time()))}; blocks failed: {home.log.read_text().count('failed')}"
            )
        main_process, *others = (process.memory_full_info().pss / 1e6 for process in home.family()[: count + 3])
        print(f"memory: {main_process:.0f} MB, and {sorted(others)[len(others) // 2]:.0f} MB for each capture")
        counts = "SELECT (SELECT count(*) FROM stories), (SELECT count(*) FROM alerts), (SELECT count(*) FROM mails)"
        print("stories, alerts and mails:", *home.rows(counts)[0], "; sent:", len(mail.received))


if __name__ == "__main__":
    if "RECORDED" in os.environ:
        run_daemon(pickle.loads(Path(os.environ["RECORDED"]).read_bytes()))
    else:
        main(Inputs(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()), *map(int, sys.argv[3:]))
