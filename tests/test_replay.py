import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pysubs2
import pytest

from alertd.evaluation import labels
from benchmarks.rig.basics import ALERTD, ffmpeg
from tests.builders import EXAMPLE


def alerted(segments):
    return [(segment["title"], alert["interest"]) for segment in segments for alert in segment["alerts"]]


def test_the_example_gives_its_stories_in_order(replayed):
    stories = [segment for segment in replayed[1] if segment["kind"] == "story"]
    truth = labels.read(EXAMPLE.with_suffix(".labels.txt"))
    assert [(s["title"], s["start"]) for s in stories] == [
        (t.name.removeprefix("story: "), pytest.approx(t.start, abs=1)) for t in truth
    ]
    assert [s["topics"][0]["name"] for s in stories] == ["science", "labour", "sport", "weather"]
    assert [s["start"] for s in replayed[1]] == sorted(s["start"] for s in replayed[1])
    assert (stories[0]["aired"], stories[0]["channel"]) == ("2025-03-14T19:00:00+00:00", "Harbour News")
    assert "Ingrid Halvorsen" in stories[0]["screen_text"]
    assert not any("FERRY" in line for story in stories for line in story["screen_text"])


def test_each_interest_alerts_once_in_its_own_story(replayed):
    assert sorted(alerted(replayed[1])) == [
        ("CHESS TEAM WINS IN AZERBAIJAN", "Baku"),
        ("CHESS TEAM WINS IN AZERBAIJAN", "Chess"),
        ("DOCK WORKERS GO ON STRIKE", "Pay disputes"),
        ("FERRY TIMETABLE CHANGES ON MONDAY", "Ferries"),
        ("NOBEL PRIZE FOR SEAWEED BATTERY", "Our university"),
        ("STORM EXPECTED TONIGHT", "Secret interest"),
    ]
    hits = next(a["hits"] for s in replayed[1] for a in s["alerts"] if a["interest"] == "Our university")
    assert [(hit["term"], hit["via"]) for hit in hits] == [
        ("Nobel Prize", "screen"),
        ("Nobel Prize", "speech"),
        ("Ingrid Halvorsen", "screen"),
    ]
    assert len([*replayed[0].state.rglob("*.eml")]) == len([*replayed[0].state.rglob("*.html")]) == 5


def test_previews_are_not_sent_and_send_sends_each_mail_once(archive, replayed, mail):
    assert archive.rows("SELECT count(*) FROM outbox") == [(0,)]
    archive.configure(mail=mail.settings)
    assert (
        archive.lines("replay", EXAMPLE, "--json", "--send")
        == archive.lines("replay", EXAMPLE, "--json", "--send")
        == replayed[1]
    )
    assert len(mail.received) == 5
    nobel = next(
        received
        for received in mail.received
        if received.subject == "Our university on Harbour News: NOBEL PRIZE FOR SEAWEED BATTERY"
    )
    assert "Fri 14 Mar 2025, 19:00 UTC" in nobel.body()
    assert "*Ingrid Halvorsen*" in nobel.body()
    assert {part.get_content_type() for part in nobel.message.walk()} >= {
        "text/plain",
        "text/html",
        "image/jpeg",
        "video/mp4",
    }


def test_a_name_added_later_is_checked_against_the_audio(archive):
    archive.profile("late", {"mentions": "Barkoo"}, {"mentions": "Bahrain"})
    found = [pair for pair in alerted(archive.lines("replay", EXAMPLE, "--json")) if pair[1] in ("Barkoo", "Bahrain")]
    assert found == [("CHESS TEAM WINS IN AZERBAIJAN", "Barkoo")]


def test_a_story_aired_again_at_another_bit_rate_and_level_gives_no_second_mail(home, radio_file, mail):
    ffmpeg("-ss", 1.37, "-i", radio_file, "-af", "volume=0.3", "-ar", 16000, "-b:a", "20k", home.folder / "again.mp3")
    home.profile("desk", {"mentions": "seaweed"}, {"mentions": "chess"})
    home.configure(mail=mail.settings)
    segments = home.lines("replay", radio_file, "again.mp3", "--json", "--send")
    assert all(bool(s["repeat_of"]) == (s["source"] == "again.mp3") for s in segments)
    assert (len(alerted(segments)), len(mail.received)) == (4, 2)
    assert all("Other airings" in received.body() for received in mail.received)


def test_ctrl_c_and_a_second_run_lose_and_double_nothing(home, radio_file):
    home.profile("desk", {"mentions": "seaweed"}, {"mentions": "storm"})
    ffmpeg("-stream_loop", 1, "-i", radio_file, twice := home.folder / "twice.flac")  # long enough to be interrupted
    # A shell's background job inherits an ignored SIGINT.
    command = ["env", "--default-signal=INT", *ALERTD, "replay", twice, "--json"]
    with subprocess.Popen(
        command, cwd=home.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as first:
        first.stdout.readline()
        os.killpg(first.pid, signal.SIGINT)
        assert b"Traceback" not in first.communicate()[1]
    assert home.rows("SELECT finished, position > 0 FROM recordings") == [(0, 1)]
    assert home.lines("replay", twice, "--json") == home.lines("replay", twice, "--json", "--state", "fresh")
    assert home.rows("SELECT count(*) FROM alerts") == [(4,)]


def test_a_bad_file_gets_one_line_and_the_others_go_on(home):
    (home.folder / "empty.mp3").touch()
    (home.folder / "noise.mp4").write_bytes(b"not media " * 500)
    (home.folder / "texts.jsonl").write_text(
        '{"id": 7, "text": "Rain in Baku."}\nnonsense\n\n{"id": "b", "text": "Sun in Oslo."}\n'
    )
    (home.folder / "profiles/broken.yaml").write_text("email: [")
    home.profile("desk", {"mentions": "Baku"})
    ffmpeg("-i", EXAMPLE, "-an", "-t", 8, "-c", "copy", odd := home.folder / "-silent: ü%d#.mkv")
    done = home.call("replay", "missing.mp3", "empty.mp3", "noise.mp4", "texts.jsonl", odd, "--json")
    segments = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, [s["source"] for s in segments if s["kind"] == "story"]) == (1, ["7", "b", str(odd)])
    assert alerted(segments) == [("Rain in Baku", "Baku")]
    assert [line.split(":")[0].rpartition("/")[2] for line in done.stderr.splitlines()[:5]] == [
        "broken.yaml",
        "missing.mp3",
        "empty.mp3",
        "noise.mp4",
        "texts.jsonl",
    ]


@pytest.mark.parametrize("suffix", [".mp3", ".ts"])
def test_past_damage_in_mid_file_the_rest_is_heard_and_the_loss_is_reported(home, suffix):
    ffmpeg("-ss", 55, "-i", EXAMPLE, "-vn", path := home.folder / f"damaged{suffix}")
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 20_000] = np.random.default_rng(0).bytes(20_000)
    path.write_bytes(data)
    done = home.call("transcribe", path)
    assert (done.returncode, "damaged" in done.stderr.partition(": ")[2], "frost by the weekend" in done.stdout) == (
        1,
        True,
        True,
    )


def test_files_are_placed_by_manifest_or_pattern_and_moved_without_a_copy(home):
    for name in ("one_20250102-0700.txt", "two_20250103-0800.txt"):
        (home.folder / name).write_text(f"The text of {name}.")
    (home.folder / "list.csv").write_text(
        "\ufeffMy archive\r\nFile;Channel;Aired\r\n\r\none_20250102-0700.txt;Ünö;2025-2-1 9:30\r\n;;\r\n"
    )
    named = home.lines(
        "replay", *sorted(home.folder.glob("*.txt")), "--name-pattern", "{channel}_%Y%m%d-%H%M", "--json"
    )
    assert [(s["channel"], s["aired"][:16]) for s in named] == [
        ("one", "2025-01-02T07:00"),
        ("two", "2025-01-03T08:00"),
    ]
    (listed,) = home.lines("replay", "--manifest", "list.csv", "--json")
    assert (listed["id"], listed["channel"], listed["aired"][:16]) == (named[0]["id"], "Ünö", "2025-02-01T09:30")
    assert [row["id"] for row in home.lines("search", "text", "--json")] == [s["id"] for s in named]


def test_subtitles_replay_as_timed_text_and_train_and_plot(home, radio_file):
    (vtt := home.folder / "news.vtt").write_text(home.call("transcribe", radio_file, "--format", "vtt").stdout)
    shutil.copy(EXAMPLE.with_suffix(".labels.txt"), home.folder / "news.labels.txt")
    assert pysubs2.load(vtt)[0].text == "Good evening."
    home.profile("desk", {"mentions": "seaweed"})
    segments = home.lines("replay", vtt, "--json", "--plot", "plot.png")
    assert segments[0]["alerts"][0]["hits"][0]["via"] == "caption"
    assert (home.folder / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert home.call("train", "stories", vtt).returncode == 0
    assert home.lines("evaluate", "stories", vtt, "--json")[-1]["f1"] >= 0.8


def test_init_and_check(tmp_path):
    def call(*arguments):
        return subprocess.run([*ALERTD, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert (call("init").returncode, call("check").returncode) == (0, 0)
    (tmp_path / "profiles/desk.yaml").write_text(
        "email: a@example.org\ninterests:\n- mentions: Joko Widodo\n- topic: arts\n"
    )
    assert "Kept" in call("init").stdout
    checked = call("check")
    assert (
        checked.returncode,
        'only "Widodo"' in checked.stdout,
        "desk.yaml:4: topic: unknown key" in checked.stdout,
    ) == (2, True, True)
    assert call("search", "a AND").returncode == call("replay").returncode == 2
