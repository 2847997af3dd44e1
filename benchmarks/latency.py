"""From a word leaving the stream server to its mail being accepted, with many streams at once.

    python -m benchmarks.latency DATA WORK radio|tv STREAMS MINUTES

Each stream plays its own stretch of `voa-stories`. A tenth of the radio streams come by HLS and the rest through
Icecast; TV comes by HLS, with 720p pictures and a ticker. The time at which a name goes out is taken from a transcript.
"""

import json
import re
import sys
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz import fuzz

from alertd.store import alerts, coverage
from alertd.store.database import Database
from benchmarks.inputs import Inputs
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer


def transcript(inputs: Inputs) -> list[tuple[str, float]]:
    """The pool's words with their times, kept in WORK."""
    if not (path := inputs.work / "pool.json").exists():
        (line,) = Home(inputs.work / "reference").lines("transcribe", inputs.pool, "--format", "json")
        path.write_text(json.dumps(line["words"]))
    return [(word["word"], word["start"]) for word in json.loads(path.read_text())]


def main(inputs: Inputs, kind: str, count: int, minutes: int) -> None:
    words, length = transcript(inputs), 60 * minutes + 60
    offsets = {f"{kind}-{number}": round(number * (words[-1][1] - length) / count) for number in range(count)}
    sources = {name: inputs.radio(offset, length) for name, offset in offsets.items()}
    began: dict[str, float] = {}
    with ExitStack() as stack:
        mail, port = stack.enter_context(MailServer()), stack.enter_context(servers.icecast())
        folder = Path(stack.enter_context(TemporaryDirectory(dir=inputs.work)))
        hls, by_hls = stack.enter_context(servers.files(folder)), [*offsets] if kind == "tv" else [*offsets][9::10]
        urls = {n: f"{hls.url}/{n}.m3u8" if n in by_hls else f"http://127.0.0.1:{port}/{n}" for n in offsets}
        home = stack.enter_context(Home(folder / "home", mail=mail.settings))
        home.configure(
            channels=[{"name": name, "url": url} for name, url in urls.items()], web={**home.web, "url": home.url}
        )
        for name, when in product(offsets, ("instant", "story")):
            interests = ({"mentions": mention, "channels": name} for mention in inputs.names())
            home.profile(f"{when}-{name}", *interests, deliver=when, mails_per_hour=1000)
        for name, source in sources.items():
            played = inputs.with_pictures(source) if kind == "tv" else ["-i", source, "-c", "copy"]
            stack.enter_context(
                servers.to_hls(played, folder / f"{name}.m3u8")
                if name in by_hls
                else servers.to_icecast(source, port, name)
            )
            began[name] = time.time() - 0.5  # ffmpeg sends its first half second at once
        home.start()
        eventually(lambda: is_listening(home.port))
        samples = []
        with Database(home.state) as db:

            def observe() -> None:
                for _ in range(6 * minutes):
                    time.sleep(10)
                    samples.append((home.memory(), max(coverage.backlog(db).values(), default=0.0)))

            cores = home.cores_over(observe)
            delays: dict[str, list[float]] = {"instant": [], "story": []}
            for received in mail.received:
                alert = alerts.get(db, int(re.findall(r"alert-(\d+)", received.body())[0]))
                assert alert and alert.aired
                if alert.match.hits[0].via != "speech":
                    continue
                zero, heard = began[alert.channel] - offsets[alert.channel], alert.match.hits[0].heard
                near = ((fuzz.ratio(text, heard), zero + at) for text, at in words if abs(zero + at - alert.aired) < 8)
                said = max(near)[1]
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
    print(f"memory at most {memory.max() / 1e9:.2f} GB; cores:", {n: round(c, 3) for n, c in cores.items()})


if __name__ == "__main__":
    main(Inputs(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()), sys.argv[3], *map(int, sys.argv[4:]))
