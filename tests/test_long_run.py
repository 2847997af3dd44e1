import gc
import re
import tracemalloc
from collections import Counter
from datetime import datetime

import psutil

from alertd.archive import retention
from alertd.ingest import schedule
from alertd.ingest.blocks import FileSource
from alertd.media.probe import Preference
from alertd.store import coverage, media, recordings
from benchmarks.rig.basics import ffmpeg
from tests.builders import BERLIN, Office, profile

HOUR = 3600


def air_a_programme(desk, number):
    recording, piece = desk.recording("Evening"), f"media/evening/{number}/0000000.ts"
    (desk.db.state / piece).parent.mkdir(parents=True)
    (desk.db.state / piece).write_bytes(bytes(10_000))
    media.add(desk.db, piece, recording.id, 0, desk.now)
    media.close(desk.db, recording.id, 1500)
    desk.air(f"Baku has counted {number} ships in its harbour", recording=recording, title=f"Report #{number}#")
    recordings.advance(desk.db, recording.id, 0, 1500 * 16_000, None)
    coverage.add_gap(desk.db, coverage.Gap("Evening", desk.now, desk.now + 20, "the stream has stalled"))


def holdings(db):
    gc.collect()
    tables = ("recordings", "media", "stories", "story_index", "prints", "alerts", "outbox", "mails", "gaps")
    return {
        **{table: db.value(f"SELECT count(*) FROM {table}") for table in tables},
        "pages": db.value("PRAGMA page_count"),
        "files": len([*db.state.rglob("*")]),
        "open files": psutil.Process().num_fds(),
        "processes": len(psutil.Process().children()),
        "objects": len(gc.get_objects()),
    }


def test_a_year_of_schedule_digests_and_retention_stays_flat_and_delivers_each_mention_once(db, mail):
    schedules = {"story": "story", "daily": "daily 07:00", "weekly": "weekly mon 07:00", "monthly": "monthly 31 02:30"}
    reader = profile(
        {"mentions": "Baku"}, deliver=[{"when": w, "to": f"{n}@example.org"} for n, w in schedules.items()]
    )
    channel = {"name": "Evening", "url": "http://127.0.0.1/", "schedule": "Mon–Fri 19:55-20:20"}
    keep = {"video": "7d", "audio": "7d", "transcripts": "70d"}
    desk = Office(db, reader, now="2025-01-01 00:00", mail=mail.settings, channels=[channel], keep=keep)
    db.run("PRAGMA synchronous = OFF")
    aired, held = [], []
    for hour in range(365 * 24):
        if schedule.should_record(desk.settings.channels[0], BERLIN, desk.now):
            aired.append(datetime.fromtimestamp(desk.now, BERLIN))
            air_a_programme(desk, len(aired))
        desk.deliver(HOUR)
        retention.apply(db, desk.settings.keep, desk.now)
        if hour in (140 * 24, 364 * 24):  # the same day of the week
            held.append(holdings(db))
    assert (len(aired), {moment.hour for moment in aired}) == (261, {20})
    assert {name: late for name, late in held[1].items() if late > 1.15 * held[0][name] + 3} == {}

    sent = Counter(str(received.message["To"]).partition("@")[0] for received in mail.received)
    assert sent == {"story": 261, "daily": 365, "weekly": 52, "monthly": 12}
    desk.deliver(31 * 24 * HOUR)
    for name in schedules:
        bodies = [received.body() for received in mail.received if received.message["To"] == f"{name}@example.org"]
        told = [int(number) for body in bodies for number in set(re.findall(r"#(\d+)#", body))]
        assert sorted(told) == [*range(1, 262)], name


def test_a_long_file_is_read_in_flat_memory(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=r=8000:d=3600", path := tmp_path / "long.flac")
    tracemalloc.start()
    end = max(block.end for block in FileSource(path, Preference()).blocks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (round(end), peak < 15_000_000) == (3600, True)  # its samples are 115 MB
