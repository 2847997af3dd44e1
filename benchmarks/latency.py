"""From a word leaving the stream server to its mail being accepted, with many streams at once.

    python -m benchmarks.latency DATA WORK [STREAMS] [MINUTES]

Each stream plays its own stretch of `voa-stories`, a tenth of them by HLS and the rest through Icecast. The time at
which a name goes out is taken from a transcript of the source, which is kept in WORK.
"""

import json
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from rapidfuzz import fuzz

from alertd.records.units import RATE
from alertd.store import alerts, coverage
from alertd.store.database import Database
from benchmarks.data import sound
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, ffmpeg, is_listening
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer


def prepare(data: Path, work: Path) -> tuple[Path, list[tuple[str, float]], float]:
    """All the reports as one file, its words with their times, and its length."""
    pool, transcript = work / "pool.mp3", work / "pool.json"
    if not transcript.exists():
        work.mkdir(parents=True, exist_ok=True)
        (work / "pool.raw").write_bytes(b"".join(map(sound, sorted(data.glob("voa-stories/*.mp3")))))
        ffmpeg("-f", "s16le", "-ar", RATE, "-i", work / "pool.raw", *servers.MP3, pool)
        transcript.write_text(
            json.dumps(Home(work / "reference").lines("transcribe", pool, "--format", "json")[0]["words"])
        )
    return (
        pool,
        [(word["word"], word["start"]) for word in json.loads(transcript.read_text())],
        pool.stat().st_size * 8 / servers.BITRATE,
    )


def main(data: Path, work: Path, count: int = 20, minutes: int = 20) -> None:
    pool, words, length = prepare(data, work)
    names, folder = (data / "voa-stories/watchlist.txt").read_text().split(), Path(mkdtemp(dir=work))
    offsets = {f"radio-{number}": number * (length - 60 * minutes - 60) / count for number in range(count)}
    began: dict[str, float] = {}
    with ExitStack() as stack:
        mail, port = stack.enter_context(MailServer()), stack.enter_context(servers.icecast())
        hls = stack.enter_context(servers.files(folder))
        urls = {
            n: f"{hls.url}/{n}.m3u8" if i % 10 == 9 else f"http://127.0.0.1:{port}/{n}" for i, n in enumerate(offsets)
        }
        home = stack.enter_context(Home(folder / "home", mail=mail.settings))
        home.configure(
            channels=[{"name": name, "url": url} for name, url in urls.items()], web={**home.web, "url": home.url}
        )
        for name, offset in offsets.items():
            ffmpeg("-ss", offset, "-t", 60 * minutes + 60, "-i", pool, "-c", "copy", folder / f"{name}.mp3")
            for when in ("instant", "story"):
                home.profile(
                    f"{when}-{name}",
                    *({"mentions": n, "channels": name} for n in names),
                    deliver=when,
                    mails_per_hour=1000,
                )
        for name, url in urls.items():
            source, playlist = (
                folder / f"{name}.mp3",
                ["-f", "hls", "-hls_time", 4, "-hls_flags", "delete_segments", folder / f"{name}.m3u8"],
            )
            stack.enter_context(
                servers.encoder("-re", "-i", source, "-c", "copy", *playlist)
                if url.endswith("m3u8")
                else servers.to_icecast(source, port, name)
            )
            began[name] = time.time() - 0.5  # ffmpeg sends its first half second at once
        home.start()
        eventually(lambda: is_listening(int(home.url.rpartition(":")[2])))
        samples, processor = [], time.monotonic()
        with Database(home.state) as db:
            for _ in range(6 * minutes):
                time.sleep(10)
                samples.append((home.memory(), max(coverage.backlog(db).values(), default=0.0)))
            busy = sum(sum(process.cpu_times()[:2]) for process in home.family()) / (time.monotonic() - processor)
            delays: dict[str, list[float]] = {"instant": [], "story": []}
            for received in mail.received:
                alert = alerts.get(db, int(re.findall(r"alert-(\d+)", received.body())[0]))
                assert alert and alert.aired
                zero, heard = began[alert.channel] - offsets[alert.channel], alert.match.hits[0].heard
                said = max(
                    (fuzz.ratio(text, heard), zero + at) for text, at in words if abs(zero + at - alert.aired) < 8
                )[1]
                when = alert.match.profile.partition("-")[0]
                delays[when].append(received.time - said - (alert.end - alert.at if when == "story" else 0))
            gaps = coverage.gaps(db, max(began.values()) + 30, time.time())
        stopping = time.monotonic()
        home.stop()
        print(f"SIGTERM took {time.monotonic() - stopping:.1f} s")
    for when, own in delays.items():
        print(
            f"{when}: {len(own)} mails; median {np.median(own):.1f} s, 95% {np.percentile(own, 95):.1f}"
            f" s, most {max(own):.1f} s"
        )
    memory, backlog = np.array(samples).T
    print(
        "longest backlog in each quarter:"
        f" {[round(float(part.max())) for part in np.array_split(backlog, 4)]} s; gaps: {len(gaps)}"
    )
    print(f"memory at most {memory.max() / 1e9:.2f} GB; {busy:.2f} cores busy")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), *map(int, sys.argv[3:]))
