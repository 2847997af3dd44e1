"""Kills the daemon 50 times, through a mail outage of ten minutes, a stalled stream and a full disk; then audits it.

    sudo python -m benchmarks.faults DATA [KILLS] [OUTAGE_SECONDS]

It needs root to mount a small file system of its own, which it fills.
"""

import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from alertd.config import profiles
from alertd.matching.interests import Matcher
from alertd.records.units import RATE
from alertd.store import stories
from alertd.store.database import Database
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, ffmpeg
from benchmarks.rig.daemon import Home, survivors
from benchmarks.rig.mail import MailServer, Received

WORDS = ["people", "year", "country", "government", "school", "water", "children", "study", "world", "health", "time",
         "company", "life", "work", "new"]  # fmt: skip


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path: Path) -> None:
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))


def audit(home: Home, mail: MailServer, orphans: int) -> dict[str, int]:
    """Every count but the first four must be zero."""
    carried: defaultdict[int, set[str]] = defaultdict(set)
    for received in mail.received:
        for number in re.findall(r"alert-(\d+)", received.body()):
            carried[int(number)].add(str(received.message["Message-ID"]))
    matcher, accepted = (
        Matcher(profiles.load(home.folder / "profiles", profiles.Known())[0]),
        {m.message["Message-ID"] for m in mail.received},
    )
    with Database(home.state) as db:
        stored = filter(None, (stories.by_number(db, number) for number in stories.numbers(db)))
        due = {
            (story.id, match.profile, match.interest)
            for story in stored
            for match in matcher.match(story, {})
            if not match.held_back
        }
        sql = (
            "SELECT story, a.profile, interest, held_back, token FROM alerts a"
            " LEFT JOIN outbox o ON o.alert = a.id LEFT JOIN mails m ON m.id = mail"
        )
        done = {row[:3] for row in db.rows(sql) if row[3] == "repeat" or f"<{row[4]}@example.org>" in accepted}
        return {
            "seconds recorded": db.value("SELECT sum(captured) FROM recordings") // RATE,
            "alerts due": len(due),
            "mails accepted": len(mail.received),
            "of them duplicates": len(mail.received) - len(accepted),
            "recordings not analysed to their end": db.value(
                "SELECT count(*) FROM recordings WHERE NOT finished OR position < captured"
            ),
            "sound left unanalysed on disk": len([*home.state.rglob("*.pcm"), *home.state.rglob("*.wav")]),
            "alerts lost": len(due - done),
            "alerts under two Message-IDs": sum(len(ids) > 1 for ids in carried.values()),
            "orphaned processes": orphans,
            "faults in the store": int(db.value("PRAGMA integrity_check") != "ok"),
        }


def main(data: Path, kills: int = 50, outage: int = 600) -> None:
    chance, reports, orphans = random.Random(1), sorted(data.glob("voa-stories/*.mp3")), 0
    with ExitStack() as stack:
        folder, mail = Path(stack.enter_context(TemporaryDirectory())), stack.enter_context(MailServer())
        stack.enter_context(small_disk(folder / "state"))
        radios = []
        for number in range(3):
            joined = "concat:" + "|".join(map(str, reports[number::3]))
            ffmpeg("-i", joined, *servers.MP3, "-v", "quiet", folder / f"{number}.mp3")
            radios.append(servers.Radio((folder / f"{number}.mp3").read_bytes()))
        channels = [
            {"name": f"radio-{i}", "url": stack.enter_context(radio.serve()).url} for i, radio in enumerate(radios)
        ]
        home = stack.enter_context(Home(folder, mail=mail.settings, channels=channels, operator="operator@example.org"))
        home.configure(web={**home.web, "url": home.url})
        for when in ("instant", "story"):
            home.profile(when, *({"mentions": word} for word in WORDS), deliver=when, mails_per_hour=10_000)

        def kill_before_answering(received: Received) -> None:
            """The worst moment: the server has the mail, and the sender never learns so."""
            if chance.random() < 0.03 and home.process:
                home.process.kill()

        mail.refuse, outage_began = kill_before_answering, float("inf")
        for number in range(kills):
            home.start()
            if number == kills // 10:
                mail.stop()
                outage_began = time.monotonic()
            if number == kills // 3:
                time.sleep(8)
                radios[0].stalled = True
                time.sleep(35)
                radios[0].stalled = False
            if number == kills // 2:
                time.sleep(15)
                fill(home.state / "filler")
                time.sleep(25)
                (home.state / "filler").unlink()
            if number == kills - kills // 10:
                time.sleep(max(0.0, outage_began + outage - time.monotonic()))
                mail.start()
            time.sleep(chance.uniform(0.5, 18))
            family = home.family()
            home.stop(kill=True)
            with suppress(TimeoutError):
                eventually(lambda family=family: not survivors(family), 5)  # type: ignore[misc]
            orphans += len(survivors(family))
        mail.refuse = lambda _: None
        home.configure(channels=[])
        home.start()
        left = (
            "SELECT (SELECT count(*) FROM recordings WHERE NOT finished) + (SELECT count(*) FROM outbox"
            " WHERE mail IS NULL) + (SELECT count(*) FROM mails WHERE state = 'waiting')"
        )
        eventually(lambda: home.rows(left) == [(0,)], 300)
        home.stop()
        counts = audit(home, mail, orphans)
        print("gaps:", sorted({reason for (reason,) in home.rows("SELECT reason FROM gaps")}))
        print("told to the operator:", [m.subject for m in mail.received if m.message["To"] == "operator@example.org"])
        print("tracebacks in the log:", home.log.read_text().count("Traceback"))
    for name, count in counts.items():
        print(f"{name}: {count}")
    sys.exit(any([*counts.values()][4:]))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *map(int, sys.argv[2:]))
