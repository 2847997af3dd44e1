"""Two hours of live radio and TV with a fault every two minutes, and retention set to minutes.

    python -m benchmarks.soak DATA WORK [MINUTES]

Every two minutes each channel says a phrase of its own, in a synthesised sentence (the `shows` extra). Each phrase must
reach an `instant` and a `story` reader once. No fault covers a phrase: what a dead stream airs cannot be heard. The
daemon is never restarted, and its worker only early on, so that a leak would show.
"""

import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Timer

import numpy as np
import psutil

from alertd.audio.spectra import waveform
from alertd.records.units import RATE
from benchmarks.composer.voices import Voice
from benchmarks.data import sound
from benchmarks.inputs import Inputs
from benchmarks.rig import servers
from benchmarks.rig.basics import ffmpeg
from benchmarks.rig.daemon import Home
from benchmarks.rig.mail import MailServer

ROUND, PLANTED_AT, FAULT_AT = 120, 60, 78  # seconds
KEEP = {"video": "5 min", "audio": "25 min", "transcripts": "30 min", "free": "1MB"}
_KINDS = ["purple", "golden", "silver", "yellow", "orange", "frozen", "wooden", "broken", "gentle", "hungry", "ancient",
          "famous"]  # fmt: skip
_THINGS = ["elephant", "umbrella", "submarine", "pineapple", "telescope", "butterfly", "volcano", "lighthouse",
           "crocodile", "trumpet"]  # fmt: skip
PHRASES = [" ".join(words) for words in product(_KINDS, _THINGS)]


def plant(reports: np.ndarray, phrases: list[str], target: Path) -> Path:
    mixed, voice = np.resize(reports, (len(phrases) * ROUND + 150) * RATE), Voice("john")
    for number, phrase in enumerate(phrases):
        said = np.pad(voice.say(f"Visitors have come to see the {phrase} this morning.") / 2, RATE // 2)
        mixed[(number * ROUND + PLANTED_AT) * RATE :][: len(said)] = said
    (raw := target.with_suffix(".raw")).write_bytes((mixed * 32_767).astype("<i2").tobytes())
    ffmpeg("-f", "s16le", "-ar", RATE, "-i", raw, *servers.MP3, "-compression_level", 9, target)
    raw.unlink()
    return target


def faults(home: Home, mail: MailServer, radio: servers.Radio, tv_down: Event) -> dict[str, Callable[[], object]]:
    def lasting(seconds: float, begin: Callable[[], object], end: Callable[[], object]) -> None:
        begin()
        Timer(seconds, end).start()

    def kill(named: str) -> None:
        for process in home.family()[1:]:
            with suppress(psutil.Error):
                if named in " ".join(process.cmdline()):
                    process.kill()

    profile, stall = home.folder / "profiles/story.yaml", partial(setattr, radio, "stalled")
    mend, spoil = partial(profile.write_text, profile.read_text()), partial(profile.write_text, "interests: [")
    return {
        "worker killed": lambda: kill("spawn_main"),
        "radio hangs up, and sends its phrase again": lambda: setattr(radio, "hang_ups", radio.hang_ups + 1),
        "TV answers 503": lambda: lasting(40, tv_down.set, tv_down.clear),
        "mail server down": lambda: lasting(300, mail.stop, mail.start),
        "radio stalls": lambda: lasting(40, partial(stall, True), partial(stall, False)),
        "ffmpeg killed": lambda: kill("-f segment"),
        "profile broken": lambda: lasting(90, spoil, mend),
        "reload": lambda: home.family()[0].send_signal(signal.SIGHUP),
    }


def usage(home: Home) -> dict[str, float]:
    found = Counter[str]()
    for process in home.family():
        with suppress(psutil.Error):
            found.update({"MB of memory": process.memory_info().rss >> 20, "files": process.num_fds(), "processes": 1})
            found["threads"] += process.num_threads()
    size = 0
    for path in home.state.rglob("*"):
        with suppress(OSError):
            size += path.stat().st_size
    return {**found, "MB on disk": size >> 20}


def main(inputs: Inputs, minutes: int = 120) -> None:
    rounds, reports, tv_down = 60 * minutes // ROUND, waveform(sound(inputs.pool)), Event()
    planted = {"Radio": PHRASES[0::2][:rounds], "TV": PHRASES[1::2][:rounds]}

    class Hls(servers.Files):
        def do_GET(self) -> None:
            self.send_error(503) if tv_down.is_set() else super().do_GET()

    with ExitStack() as stack:
        folder, mail = Path(stack.enter_context(TemporaryDirectory(dir=inputs.work))), stack.enter_context(MailServer())
        talk = plant(reports, planted["Radio"], folder / "radio.mp3")
        news = plant(np.roll(reports, len(reports) // 2), planted["TV"], folder / "tv.mp3")
        stack.enter_context(servers.to_hls(inputs.with_pictures(news), folder / "tv.m3u8"))
        radio, hls = servers.Radio(talk.read_bytes(), burst=25), servers.serving(partial(Hls, directory=str(folder)))
        urls = {"Radio": stack.enter_context(radio.serve()).url, "TV": stack.enter_context(hls).url + "/tv.m3u8"}
        home = stack.enter_context(Home(folder / "home", mail=mail.settings, keep=KEEP, operator="admin@example.org"))
        home.configure(channels=[{"name": name, "url": url} for name, url in urls.items()])
        phrases = [*planted["Radio"], *planted["TV"]]
        for when in ("instant", "story"):
            home.profile(when, *({"mentions": phrase} for phrase in phrases), deliver=when, mails_per_hour=1000)
        home.start()
        kinds, samples = faults(home, mail, radio, tv_down), []
        for number, fault in zip(range(rounds), cycle(kinds)):
            for second in (20, 40, 60, FAULT_AT):
                time.sleep(max(0.0, radio.began + number * ROUND + second - time.time()))
                samples.append(usage(home))
            if number < rounds - 3 and (fault != "worker killed" or number < rounds / 6):
                kinds[fault]()
            print(f"{2 * number + 1} min: {samples[-1]}, {len(mail.received)} mails; then {fault}", file=sys.stderr)
        time.sleep(60)
        home.configure(channels=[])  # ends the open stories
        time.sleep(25)
        for name in samples[0]:
            print(f"{name}, median of each quarter:", *map(np.median, np.array_split([s[name] for s in samples], 4)))
        print("gaps:", home.rows("SELECT reason, count(*) FROM gaps GROUP BY 1"))
        print("tracebacks in the log:", home.log.read_text().count("Traceback"))
    subjects = [
        (str(sent.message["To"]).partition("@")[0], sent.subject.partition(" on ")[0]) for sent in mail.received
    ]
    times = Counter(
        (reader, interest) for reader, subject in subjects for interest in re.split(r", | \(| and ", subject)
    )
    wrong = {key: times[key] for key in product(("instant", "story"), phrases) if times[key] != 1}
    print(f"{2 * len(phrases)} alerts due; those not delivered exactly once: {wrong}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(Inputs(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()), *map(int, sys.argv[3:]))
