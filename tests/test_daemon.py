import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import Future

import httpx
import pytest

from alertd.archive import retention, status
from alertd.config.settings import Keep
from alertd.daemon import configuration, watch
from alertd.daemon.service import Service
from alertd.ingest import pieces
from alertd.ingest.spool import Spool
from alertd.pipeline.live import Analyst
from alertd.records.errors import UsageError
from alertd.records.stories import Recording
from alertd.store import coverage, media, recordings, troubles
from alertd.store.database import Database
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, ffmpeg
from benchmarks.rig.daemon import survivors
from tests.builders import EXAMPLE, ROOT, Office, profile
from tests.test_capture import lag

WORDS = [
    {"mentions": "Nobel Prize"},
    {"mentions": "picket"},
    {"mentions": "Azerbaijan"},
    {"name": "Storm", "query": "storm NOT snow"},
]


def interests_mailed(mail):
    return sorted(name for subject in mail.subjects for name in subject.partition(" on ")[0].split(", "))


def test_live_gives_the_alerts_of_a_replay_through_a_reconnection_and_a_kill(home, mail, radio_file):
    radio = servers.Radio(radio_file.read_bytes(), speed=2, burst=25, began=float("inf"))
    radio.began = time.time()
    with (
        radio.serve() as served,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
        servers.files(home.folder) as beat,
    ):
        systemd.bind(address := f"\0alertd-test-{os.getpid()}")
        systemd.settimeout(30)
        home.configure(mail=mail.settings, channels=[{"name": "Radio", "url": served.url}], heartbeat=f"{beat.url}/")
        home.profile("desk", *WORDS)
        environment = {"NOTIFY_SOCKET": "@" + address[1:], "WATCHDOG_USEC": "3000000"}
        home.start(environment=environment)
        heard = set()
        while not heard >= {b"READY=1", b"WATCHDOG=1"}:
            heard.add(systemd.recv(99))
        eventually(lambda: mail.received)
        assert "still on the air" in mail.received[0].body()
        radio.hang_ups += 1  # the server then sends its last 25 s again
        eventually(lambda: len(mail.received) >= 2)
        family = home.family()
        assert sum("ffmpeg" in process.name() for process in family) >= 1
        home.stop(kill=True)
        eventually(lambda: not survivors(family), 10)

        home.start()
        eventually(lambda: home.rows("SELECT count(*) FROM recordings") == [(3,)])
        second = home.call("run")
        assert (second.returncode, "another alertd" in second.stderr) == (2, True)
        assert home.lines("status", "--json")[0]["running"]
        assert httpx.get(f"{home.url}/health").text == "ok"
        assert 'alertd_backlog_seconds{channel="Radio"}' in httpx.get(f"http://{home.web['metrics']}/metrics").text
        eventually(lambda: any(subject.startswith("Storm") for subject in mail.subjects), 120)
        family = home.family()
        assert home.stop() == 0
        eventually(lambda: not survivors(family), 10)
        assert beat.requests
    replayed = home.lines("replay", radio_file, "--json", "--state", "other")
    assert sorted(set(interests_mailed(mail))) == sorted(
        alert["interest"] for segment in replayed for alert in segment["alerts"]
    )
    assert interests_mailed(mail).count("Nobel Prize") == 1
    assert "Traceback" not in home.log.read_text()


def test_edits_are_taken_up_without_a_break_and_a_broken_one_is_reported(home, mail, radio_file):
    (dropped := home.folder / "dropped").mkdir()
    with servers.Radio(radio_file.read_bytes()).serve() as served:
        stream = {"name": "Radio", "url": served.url}
        home.configure(mail=mail.settings, channels=[stream])
        home.profile("desk", {"mentions": "Zzyzx"})
        home.start()
        eventually(lambda: home.state.exists() and home.rows("SELECT 1 FROM recordings WHERE captured"))
        home.configure(channels=[stream, {"name": "Drop", "folder": "dropped"}])
        home.profile("desk", {"mentions": "storm", "channels": "Drop"})
        home.process.send_signal(signal.SIGHUP)
        eventually(lambda: home.rows("SELECT 1 FROM facts WHERE name LIKE 'last good%' AND value LIKE '%storm%'"))
        home.profile("desk", {"mention": "storm"})
        ffmpeg("-ss", 75, "-i", EXAMPLE, "-vn", "-c", "copy", dropped / "late.m4a")
        eventually(lambda: len(mail.received) == 2)
        assert home.rows("SELECT count(*) FROM recordings WHERE channel = 'Radio'") == [(1,)]
    assert [subject.partition(":")[0] for subject in mail.subjects] == ["alertd", "storm on Drop"]
    assert "did you mean mentions?" in mail.received[0].body()
    assert (dropped / "late.m4a").exists()


def test_the_last_good_settings_outlast_a_restart(home):
    path = home.folder / "alertd.yaml"
    path.write_text("nonsense: 1")
    with pytest.raises(UsageError, match="unknown key"):
        configuration.state_folder(path, {})
    home.configure(state="elsewhere", operator="operator@example.org")
    with Database(configuration.state_folder(path, {})) as db:
        configuration.load(db, path, {})
    path.write_text("keep: [")
    with Database(configuration.state_folder(path, {})) as db:
        config = configuration.load(db, path, {})
    assert (db.state.name, config.settings.operator, bool(config.settings_fault)) == (
        "elsewhere",
        "operator@example.org",
        True,
    )


def test_each_trouble_is_told_once_and_once_when_it_clears(db, mail):
    readers = profile({"mentions": "x"}), profile({"mentions": "x", "channels": "Two"}, name="other")
    channels = [{"name": name, "url": "http://127.0.0.1/"} for name in ("One", "Two")]
    desk = Office(
        db, *readers, mail=mail.settings, operator="operator@example.org", channels=channels, keep={"free": 1}
    )
    config = configuration.Configuration(desk.settings, desk.composer.profiles)

    def told(later, crowded=False):
        before, desk.now = len(mail.received), desk.now + later
        report = status.gather(db, desk.settings, desk.now)
        troubles.settle(db, watch.troubles(report, config, troubles.names(db), {}, desk.now, crowded=crowded), desk.now)
        desk.deliver()
        return sorted(f"{m.message['To'].partition('@')[0]}{m.subject[6:]}" for m in mail.received[before:])

    coverage.begin_gap(db, "One", desk.now, "the stream has stalled")
    assert [told(60), told(300), told(600), told(9000)] == [
        [],
        ["operator: One is not being monitored"],
        ["desk: One is not being monitored"],
        [],
    ]
    coverage.end_gap(db, "One", desk.now)
    assert told(1) == ["desk: One is monitored again", "operator: One is monitored again"]
    recordings.note_captured(db, (late := desk.recording("One")).id, 16_000 * 1000, capturing=True)
    assert [told(1), told(1)] == [["desk: One is behind", "operator: One is behind"], []]
    recordings.advance(db, late.id, 0, 16_000 * 990, b"")
    assert told(1, crowded=True) == [
        "desk: One has caught up",
        "operator: One has caught up",
        "operator: The disk is filling up",
    ]


def test_many_channels_that_fail_together_make_one_mail(db, mail):
    channels = [{"name": f"Radio {number}", "url": "http://127.0.0.1/"} for number in range(9)]
    desk = Office(db, profile({"mentions": "x"}), mail=mail.settings, channels=channels, keep={"free": 1})
    for channel in channels:
        coverage.begin_gap(db, channel["name"], desk.now - 1000, "no answer")
    config, report = (
        configuration.Configuration(desk.settings, desk.composer.profiles),
        status.gather(db, desk.settings, desk.now),
    )
    troubles.settle(db, watch.troubles(report, config, set(), {}, desk.now, crowded=False), desk.now)
    assert (desk.deliver(), mail.subjects) == (1, ["alertd: Radio 0 is not being monitored, and 8 more"])
    assert all(channel["name"] in mail.received[0].body() for channel in channels)


def spooled(db, now, pcm, channel="One"):
    recording = recordings.add(
        db,
        Recording(channel, "live", channel, channel, f"media/{channel}", aired=now, monitored=True),
        now,
        capturing=True,
    )
    (db.state / recording.path).mkdir(parents=True)
    Spool(db.state / recording.path).write(0, pcm)
    pieces.close_all(db, now)
    return recording


class Watched:
    """The real workers, but for the blocks that `fails` picks."""

    def __init__(self, engine, fails=lambda block: False):
        self.engine, self.fails, self.slots, self.read, self.offsets = engine, fails, engine.slots, engine.read, []

    def analyse(self, block, *rest):
        self.offsets.append(block.offset)
        if not self.fails(block):
            return self.engine.analyse(block, *rest)
        (failed := Future()).set_exception(RuntimeError("boom"))
        return failed


def analyse_all(db, desk, engine):
    reports = []
    analyst = Analyst(db, engine, lambda: desk.desk, lambda _: None, lambda *report: reports.append(report))
    eventually(lambda: analyst.step() or not recordings.unfinished(db))
    return reports


def test_a_block_that_always_fails_is_set_aside_and_reported(db, engine, speech):
    desk = Office(db, profile({"mentions": "storm"}))
    spooled(db, desk.now, speech[-1_200_000:])
    ((subject, text),) = analyse_all(db, desk, Watched(engine, lambda block: block.offset == 0 and block.end > 2))
    assert (subject, "boom" in text, len([*db.state.glob("set-aside/*.wav")])) == (
        "Some of One could not be analysed",
        True,
        1,
    )
    assert (desk.deliver(), [gap.reason for gap in coverage.gaps(db, 0, desk.now + 99)]) == (1, ["analysis failed"])
    (kept,) = db.state.glob("set-aside/*")
    for days in (1, 400):
        os.utime(kept, (0, time.time() - days * 86_400))
        retention.apply(db, desk.settings.keep, desk.now)
        assert kept.exists() == (days == 1)


def test_when_every_block_fails_none_is_set_aside(db, engine, speech):
    desk = Office(db, profile({"mentions": "storm"}))
    spooled(db, desk.now, speech[-900_000:])
    with pytest.raises(RuntimeError):
        analyse_all(db, desk, Watched(engine, lambda _: True))
    assert (analyse_all(db, desk, engine), desk.deliver()) == ([], 1)


def test_an_analysed_recording_leaves_neither_samples_nor_captions_behind(db, engine):
    desk = Office(db, profile({"mentions": "storm"}))
    folder = db.state / spooled(db, desk.now, bytes(64_000)).path
    (folder / "cues.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nA storm is near.\n\n")
    analyse_all(db, desk, engine)
    assert (desk.deliver(), [*folder.iterdir()]) == (1, [])


def test_live_work_goes_before_backlog(db, engine, speech):
    desk = Office(db, profile({"mentions": "storm"}))
    spooled(db, desk.now, bytes(32_000 * 200), "Behind")
    spooled(db, desk.now, speech[:900_000], "Live")
    order = []
    analyse_all(db, desk, Watched(engine, lambda block: order.append(any(block.pcm))))
    assert order[:2] == [True, True]
    assert order == sorted(order, reverse=True)


@pytest.fixture
def captured(db):
    """40 s of television in pieces, analysed."""
    desk = Office(db, profile({"mentions": "Baku"}))
    recording = recordings.add(
        db, Recording("k", "live", "One", "One", "media/one", aired=desk.now, monitored=True), desk.now
    )
    (db.state / "media/one").mkdir(parents=True)
    ffmpeg("-i", EXAMPLE, "-t", 40, "-c", "copy", "-f", "segment", "-segment_time", 10, db.state / "media/one/%07d.ts")
    pieces.register(db, recording, desk.now)
    media.close(db, recording.id, 40)
    recordings.advance(db, recording.id, 0, 640_000, None)
    desk.air("Rain in Baku", recording=recording)
    desk.deliver()
    return desk, recording


def test_media_age_into_opus_and_then_go_and_transcripts_last(db, captured, speech):
    desk, recording = captured

    def after(days):
        retention.apply(db, Keep(), desk.now + days * 86_400)
        return sorted({path.suffix for path in db.state.glob("media/*/*")}), db.value("SELECT count(*) FROM stories")

    assert [after(6), after(8)] == [([".ts"], 1), ([".opus"], 1)]
    assert lag(speech, media.tape(db, recording, 18, 24).sound(18, 24)) == pytest.approx(18, abs=0.2)
    assert [after(91), after(366)] == [([], 1), ([], 0)]
    assert not any(
        db.value(f"SELECT count(*) FROM {table}")
        for table in ("recordings", "alerts", "mails", "contents", "prints", "story_index")
    )


def test_a_short_disk_loses_its_oldest_media_but_never_what_is_unanalysed(db, captured):
    db.run("UPDATE recordings SET finished = 0, position = 45 * 16000")
    assert retention.make_room(db, 2**62) == 1
    assert sorted(path.stem[-1] for path in db.state.glob("media/*/*")) == ["1", "2", "3", "4"]


def test_nothing_is_deleted_under_settings_that_failed_to_load(db, captured, home):
    def files_left_by_a_run():
        service = Service(home.folder / "alertd.yaml", {})
        service.start()
        time.sleep(3)
        service.stop()
        return len([*db.state.glob("media/*/*")])

    configuration.load(db, home.folder / "alertd.yaml", {})
    home.configure(keep={"audio": "for ages"})
    assert files_left_by_a_run() == 5
    home.configure(keep={"audio": "1d", "video": "1d", "free": 1})
    assert files_left_by_a_run() == 0


def test_retention_leaves_a_replayed_archive_alone(archive):
    with Database(archive.state) as db:
        before = db.value("SELECT count(*) FROM stories")
        retention.apply(db, Keep(), time.time() + 9e8)
        assert (db.value("SELECT count(*) FROM stories"), retention.make_room(db, 2**62), EXAMPLE.exists()) == (
            before,
            0,
            True,
        )


@pytest.mark.parametrize("start", [1.0, 18.7, 29.9])
def test_a_clip_starts_where_it_was_asked_to_across_pieces(db, captured, speech, tmp_path, start):
    import av

    from benchmarks.data import sound

    clip, suffix = media.tape(db, captured[1], start, start + 6).clip(
        start, start + 6, "1\n00:00:00,000 --> 00:00:01,000\nHello\n"
    )
    (path := tmp_path / f"clip{suffix}").write_bytes(clip)
    assert lag(speech, sound(path)[:160_000]) == pytest.approx(start, abs=0.15)

    def grey(source):
        with av.open(str(source)) as file:
            return [
                frame.to_ndarray(format="gray").astype(int)
                for _, frame in zip(range(900), file.decode(video=0), strict=False)
            ]

    shown = grey(path)
    differences = [
        abs(frame[330:] - shown[0][330:]).mean() for frame in grey(EXAMPLE)[int(25 * start) - 25 :][:50]
    ]  # of the ticker
    assert (abs(differences.index(min(differences)) - 25) <= 4, len(shown)) == (True, pytest.approx(150, abs=3))
    with av.open(str(path)) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac", "mov_text"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd's tools")
@pytest.mark.parametrize("name", ["alertd.service", "alertd-cluster@.service"])
def test_the_unit_verifies_and_is_hardened(tmp_path, name):
    text, unit = (ROOT / "systemd" / name).read_text(), tmp_path / name.replace("@", "@worker")
    unit.write_text(text.replace("/opt/alertd/bin/alertd", sys.executable))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    assert (
        subprocess.run(
            ["systemd-analyze", "security", "--offline=true", "--threshold=20", unit], capture_output=True
        ).returncode
        == 0
    )
    assert not [
        line
        for line in text.splitlines()
        if line.startswith(("MemoryDeny", "ProcSubset")) or line.endswith("~@resources")
    ]
