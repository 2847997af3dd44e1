"""Speed beside faster-whisper base in one run, start-up, and memory.

    python -m venv PEER && PEER/bin/pip install faster-whisper
    python -m benchmarks.speed DATA peer PEER/bin/python base
    python -m benchmarks.speed DATA memory

In place of `base`, name a folder converted from openai/whisper-base.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from alertd.config import profiles
from alertd.config.settings import Settings
from alertd.ingest.files import Placer
from alertd.pipeline import subjects, transcripts
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.pipeline.replay import Replay
from alertd.records.progress import strictly
from alertd.records.units import RATE
from alertd.store.database import Database
from benchmarks.data import sound
from benchmarks.rig.basics import ffmpeg
from benchmarks.rig.daemon import Home


def peer(data: Path, home: Home, python: str, model: str) -> None:
    newscast, clip = data / "voa-newscast/newscast.mp3", home.folder / "ten.mp3"
    seconds, times = len(sound(newscast)) / 2 / RATE, dict[str, list[float]]()
    ffmpeg("-i", newscast, "-t", 10, clip)
    with Engine(settings := Settings()) as engine:
        for run in range(3):  # the first loads the models
            began = time.perf_counter()
            (transcript,) = strictly(transcripts.transcribe(engine, [newscast]))
            times.setdefault("transcribe", []).append(time.perf_counter() - began)
            with Database(home.folder / f"state-{run}") as db:
                matcher, judge, _ = subjects.prepare(
                    db, engine, profiles.load(home.folder / "profiles", profiles.Known())[0]
                )
                began = time.perf_counter()
                list(
                    Replay(db, engine, Desk(matcher, judge, settings.zone, time.time), Placer(settings.zone)).run(
                        [newscast]
                    )
                )
                times.setdefault("the whole pipeline with 150 names", []).append(time.perf_counter() - began)
    theirs = json.loads(
        subprocess.check_output(
            [python, Path(__file__).with_name("peer_whisper.py"), model, newscast, str(engine.slots)]
        )
    )
    print(
        f"faster-whisper: {seconds / theirs['seconds']:.1f} times real time, {theirs['words']} words;"
        f" alertd hears {len(transcript.words)}"
    )
    for name, own in times.items():
        print(f"{name}: {seconds / min(own):.1f} times real time, {theirs['seconds'] / min(own):.2f} times the peer")
    for command in (["--help"], ["transcribe", clip], ["replay", clip]):
        began = time.perf_counter()
        home.call(*command).check_returncode()
        print(f"alertd {command[0]}: {time.perf_counter() - began:.2f} s from start to exit")


def memory(data: Path, home: Home) -> None:
    (raw := home.folder / "all.raw").write_bytes(b"".join(map(sound, sorted(data.glob("voa-stories/*.mp3")))))
    for minutes in (20, 200):
        ffmpeg(
            "-stream_loop",
            -1,
            "-f",
            "s16le",
            "-ar",
            RATE,
            "-i",
            raw,
            "-t",
            60 * minutes,
            path := home.folder / f"{minutes}.flac",
        )
        peak, process = 0, home.start("replay", path, "--state", f"state-{minutes}").process
        while process and process.poll() is None:
            peak = max(peak, home.memory())
            time.sleep(1)
        print(
            f"replay of {minutes} minutes: exit status {home.stop()}, at most {peak / 1e9:.2f} GB in all processes",
            flush=True,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Home(Path(folder)) as scratch:
        real = Path(sys.argv[1]).absolute()
        scratch.profile(
            "desk", *({"mentions": name} for name in (real / "voa-stories/watchlist.txt").read_text().split())
        )
        peer(real, scratch, *sys.argv[3:]) if sys.argv[2] == "peer" else memory(real, scratch)
