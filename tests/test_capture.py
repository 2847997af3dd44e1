import shutil
import ssl
import time
from contextlib import contextmanager

import numpy as np
import pytest
import trustme

from alertd.audio.spectra import waveform
from alertd.config.settings import Channel
from alertd.ingest import capture, live, schedule
from alertd.ingest.capture import Capture, examine
from alertd.media import probe
from alertd.media.ffmpeg import Process, redact
from alertd.media.probe import Preference
from alertd.records.errors import InputError
from alertd.store import coverage, media, recordings
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, ffmpeg, free_port
from tests.builders import BERLIN, EXAMPLE, at


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(capture, "STALL", 3.0)
    monkeypatch.setattr(capture, "_BOOKKEEPING", 0.3)


@contextmanager
def capturing(db, url, **more):
    thread = Capture(Channel.model_validate({"name": "One", "url": url, **more}), db.state)
    thread.start()
    try:
        yield
    finally:
        thread.stop()
        thread.join()


def record(db, url, seconds=4, **more):
    """The first recording, once it holds so many seconds."""
    with capturing(db, url, **more):
        eventually(lambda: db.value("SELECT max(captured) FROM recordings WHERE captured >= ?", seconds * 16_000), 40)
    return recordings.unfinished(db)[0]


def blocks(db, recording):
    return list(live.blocks(db, recording, 0))


def lag(reference, part):
    """Seconds into `reference` at which `part` lies."""
    from scipy.signal import correlate

    return np.argmax(correlate(waveform(reference), waveform(part), "valid")) / 16_000


def raw_stream(data):
    class Endless(servers.Files):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(data)
            time.sleep(20)

    return servers.serving(Endless)


def test_a_server_that_stays_connected_but_stops_sending_is_restarted_and_the_gap_recorded(db, radio_file, monkeypatch):
    monkeypatch.setattr(capture, "_BOOKKEEPING", 2.0)  # by then the opening burst has been dated
    radio = servers.Radio(radio_file.read_bytes(), burst=4, began=time.time() - 10)
    with radio.serve() as served, capturing(db, served.url):
        eventually(lambda: db.value("SELECT captured FROM recordings"))
        radio.stalled, stalled = True, time.time()
        gap = eventually(lambda: coverage.open_gaps(db))["One"]
        assert ("stalled" in gap.reason, gap.began) == (True, pytest.approx(stalled, abs=1.5))
        time.sleep(3)
        radio.stalled = False
        eventually(lambda: not coverage.open_gaps(db))
    first, second = recordings.unfinished(db)
    assert first.path != second.path
    assert first.path.startswith(time.strftime("media/one/%Y%m%dT", time.gmtime(stalled)))
    assert [gap.ended for gap in coverage.gaps(db, 0, time.time())] == [pytest.approx(second.aired, abs=1)]


def test_a_playlist_that_stops_growing_is_restarted_without_a_storm_of_requests(db, tmp_path):
    ffmpeg(
        "-i",
        EXAMPLE,
        "-t",
        8,
        "-c",
        "copy",
        "-f",
        "hls",
        "-hls_flags",
        "omit_endlist",
        "-hls_segment_filename",
        tmp_path / "piece%d",
        tmp_path / "live.m3u8",
    )
    with servers.files(tmp_path) as served, capturing(db, f"{served.url}/live.m3u8"):
        eventually(lambda: db.value("SELECT count(*) FROM recordings WHERE captured") == 2)
    assert len(served.requests) < 60


def test_a_dead_server_is_tried_with_back_off_and_its_password_is_never_logged(db, tmp_path, caplog):
    with (
        servers.files(tmp_path) as served,
        capturing(db, served.url.replace("//", "//me:s3cret@") + "/gone?token=s3cret"),
    ):
        time.sleep(5)
    assert 2 <= len(served.requests) <= 16
    assert "404" in coverage.open_gaps(db)["One"].reason
    assert "s3cret" not in caplog.text + redact("opening 'srt://a:s3c@ret@host:1?passphrase=s3cret' failed")


def test_a_silent_stream_is_a_gap(db, tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "SILENCE", 3.0)
    ffmpeg("-f", "lavfi", "-i", "anullsrc", "-t", 60, *servers.MP3, tmp_path / "quiet.mp3")
    with servers.Radio((tmp_path / "quiet.mp3").read_bytes(), speed=4).serve() as served, capturing(db, served.url):
        assert eventually(lambda: coverage.open_gaps(db), 15)["One"].reason == "the stream is silent"


def test_a_full_disk_stops_capture_before_it_stops_the_store(db, monkeypatch):
    monkeypatch.setattr(capture, "RESERVE", 2**62)
    with capturing(db, f"http://127.0.0.1:{free_port()}/"):
        assert eventually(lambda: coverage.open_gaps(db))["One"].reason == "the disk is full"


def test_a_flood_on_stderr_does_not_freeze_ffmpeg():
    with Process(["-i", str(EXAMPLE), "-vf", "showinfo", "-t", "40", "-f", "null", "-"], level="info") as process:
        assert (process.wait(60), len(process.lines)) == (0, 20)


@pytest.mark.parametrize(
    "pointer", ["[playlist]\nNumberOfEntries=1\nFile1={}\nTitle1=x\n", "#EXTM3U\r\n#EXTINF:-1,x\r\n{}\r\n", "{}"]
)
def test_a_pointer_leads_to_its_stream(tmp_path, radio_file, pointer):
    with (
        servers.Radio(radio_file.read_bytes(), began=time.time() - 9).serve() as radio,
        servers.files(tmp_path) as served,
    ):
        (tmp_path / "listen").write_text(pointer.format(radio.url))
        url, _, tracks = examine(Channel(name="One", url=f"{served.url}/listen"))
    assert (url, tracks.audio.codec) == (radio.url, "mp3")


@pytest.mark.parametrize("scheme", ["file://", "concat:"])
@pytest.mark.parametrize(
    "playlist", ["#EXTM3U\n{}\n", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n"]
)
def test_a_remote_playlist_cannot_name_a_local_file(tmp_path, radio_file, playlist, scheme):
    (tmp_path / "list.m3u8").write_text(playlist.format(f"{scheme}{radio_file}"))
    with servers.files(tmp_path) as served, pytest.raises(InputError):
        examine(Channel(name="One", url=f"{served.url}/list.m3u8"))


def test_certificates_are_verified_also_for_segments(db, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with servers.files(tmp_path, context) as secure, servers.files(tmp_path) as plain:
        ffmpeg(
            "-i", EXAMPLE, "-t", 8, "-c", "copy", "-f", "hls", "-hls_base_url", f"{secure.url}/", tmp_path / "live.m3u8"
        )
        for served in (secure, plain):
            with pytest.raises(InputError, match="certificate"):
                examine(Channel(name="One", url=f"{served.url}/live.m3u8"))
        assert examine(Channel(name="One", url=f"{secure.url}/live.m3u8", ca_file=tmp_path / "ca.pem"))[2].video


def test_from_a_ladder_the_cheapest_readable_rendition_is_taken(tmp_path):
    rungs = [
        part
        for number, height in enumerate((720, 240, 540))
        for part in (
            "-map",
            "0:v",
            "-map",
            "0:a",
            f"-filter:v:{number}",
            f"scale=-2:{height}",
            f"-b:v:{number}",
            f"{height}k",
        )
    ]
    ffmpeg(
        "-i",
        EXAMPLE,
        "-t",
        2,
        *rungs,
        "-preset",
        "ultrafast",
        "-f",
        "hls",
        "-master_pl_name",
        "all.m3u8",
        "-var_stream_map",
        "v:0,a:0 v:1,a:1 v:2,a:2",
        tmp_path / "%v.m3u8",
    )
    with servers.files(tmp_path) as served:
        watched, heard = (
            examine(Channel(name="One", url=f"{served.url}/all.m3u8", video=video))[2] for video in (True, False)
        )
    assert (watched.video.height, heard.video, heard.bitrate < watched.bitrate) == (540, None, True)


def test_the_main_audio_in_the_channels_language_is_chosen(tmp_path):
    tags = [
        part
        for n, tag in enumerate(("deu", "eng", "ger", "fra"))
        for part in ("-map", "0:a", f"-metadata:s:a:{n}", f"language={tag}")
    ]
    programmes = "-program", "program_num=7:st=0:st=1:st=2", "-program", "program_num=9:st=3"
    ffmpeg(
        "-i",
        EXAMPLE,
        "-t",
        2,
        *tags,
        "-disposition:a:0",
        "visual_impaired",
        *programmes,
        "-c",
        "copy",
        path := tmp_path / "mux.ts",
    )
    wishes = Preference("de"), Preference(), Preference("fr"), Preference(programme=9), Preference(audio_track=1)
    assert [probe.probe(str(path), {}, wish).audio.index for wish in wishes] == [2, 1, 3, 3, 0]


@pytest.mark.parametrize("offsets", [(95_438, 95_448), (100, 40_000), (500, 0)], ids=["wrap", "jump", "reset"])
def test_timestamps_that_wrap_jump_or_reset_and_formats_that_change(db, tmp_path, speech, offsets):
    changes = ["-ac", 2, "-ar", 44_100], ["-ac", 6, "-ar", 48_000, "-s", "320x180"]
    for number, (offset, change) in enumerate(zip(offsets, changes, strict=True)):
        ffmpeg(
            "-ss",
            10 * number,
            "-i",
            EXAMPLE,
            "-t",
            10 + 20 * number,
            *change,
            "-preset",
            "ultrafast",
            "-g",
            25,
            "-c:a",
            "aac",
            "-output_ts_offset",
            offset,
            tmp_path / f"{number}.ts",
        )
    with raw_stream((tmp_path / "0.ts").read_bytes() + (tmp_path / "1.ts").read_bytes()) as served:
        recording = record(db, served.url, 38)
    found, tape = blocks(db, recording), media.tape(db, recording, 0, 40)
    assert found[-1].end == pytest.approx(40, abs=1.5)
    assert lag(speech, found[2].pcm) == pytest.approx(found[2].start, abs=0.5)
    assert all(
        block.pictures.packets[0].time <= block.start + 0.1 and block.pictures.packets[-1].time > block.end - 1.5
        for block in found
    )
    assert lag(speech, tape.sound(25, 32)) == pytest.approx(25, abs=0.5)


def test_chained_ogg_carries_on(db, tmp_path):
    for number, rate in enumerate((44_100, 44_100)):
        ffmpeg(
            "-ss",
            10 * number,
            "-i",
            EXAMPLE,
            "-t",
            10,
            "-vn",
            "-ar",
            rate,
            "-serial_offset",
            number + 1,
            "-c:a",
            "libvorbis",
            tmp_path / f"{number}.ogg",
        )
    with raw_stream((tmp_path / "0.ogg").read_bytes() + (tmp_path / "1.ogg").read_bytes()) as served:
        assert blocks(db, record(db, served.url, 17))[-1].end == pytest.approx(19.5, abs=1.5)


def test_fragments_stamped_with_the_wall_clock(db, tmp_path, speech):
    ffmpeg(
        "-i",
        EXAMPLE,
        "-t",
        16,
        "-vn",
        "-c",
        "copy",
        "-output_ts_offset",
        1.6e9,
        "-f",
        "hls",
        "-hls_segment_type",
        "fmp4",
        "-hls_list_size",
        0,
        "-hls_segment_options",
        "movflags=+frag_discont",
        tmp_path / "live.m3u8",
    )
    with servers.files(tmp_path) as served:
        recording = record(db, f"{served.url}/live.m3u8", 14)
    assert blocks(db, recording)[-1].end < 17
    assert lag(speech, media.tape(db, recording, 0, 16).sound(6, 10)) == pytest.approx(6, abs=0.5)


def test_rtsp(db, speech):
    with servers.rtsp(speech) as url:
        assert blocks(db, record(db, url))[0].pcm[:64_000] in speech


def test_dash(db, tmp_path):
    ffmpeg("-i", EXAMPLE, "-t", 12, "-c", "copy", "-f", "dash", tmp_path / "live.mpd")
    with servers.files(tmp_path) as served:
        assert blocks(db, record(db, f"{served.url}/live.mpd", 10))[0].pictures


@pytest.mark.parametrize("scheme", ["udp", "srt"])
def test_udp_and_srt(db, scheme):
    address = f"{scheme}://127.0.0.1:{free_port()}"
    with servers.encoder(
        "-readrate",
        3,
        "-i",
        EXAMPLE,
        "-c",
        "copy",
        "-f",
        "mpegts",
        address + ("?mode=listener" if scheme == "srt" else "?pkt_size=1316"),
    ):
        if scheme == "udp":
            assert blocks(db, record(db, address))[0].pictures
        else:  # this sender takes one connection only
            assert eventually(lambda: time.sleep(1) or examine(Channel(name="One", url=address)))[2].video


@pytest.mark.parametrize(("sound", "cues"), [("-an", []), ("-dn", [("Rain in Baku", 2)])])
def test_video_with_a_text_track_with_and_without_sound(db, tmp_path, sound, cues):
    (tmp_path / "words.srt").write_text("1\n00:00:02,000 --> 00:00:04,000\nRain in Baku\n")
    ffmpeg(
        "-i",
        EXAMPLE,
        "-i",
        tmp_path / "words.srt",
        "-t",
        14,
        sound,
        "-c:v",
        "copy",
        "-c:a",
        "copy",
        "-live",
        1,
        tmp_path / "silent.mkv",
    )
    with raw_stream((tmp_path / "silent.mkv").read_bytes()) as served:
        found = blocks(db, record(db, served.url, 10))
    assert found[-1].end < 16
    assert ([(cue.text, round(cue.start)) for block in found for cue in block.cues], bool(found[0].pictures)) == (
        cues,
        True,
    )


@pytest.mark.skipif(not shutil.which("icecast2"), reason="needs icecast2")
def test_icecast(db, radio_file, speech):
    with servers.icecast() as port, servers.to_icecast(radio_file, port, "live"):
        began = time.time()
        time.sleep(4)
        recording = record(db, f"http://127.0.0.1:{port}/live", 7)
    assert recording.aired == pytest.approx(began - 0.5 + lag(speech, blocks(db, recording)[0].pcm), abs=1)


def test_the_schedule_says_what_was_missed():
    channel = Channel(name="One", url="http://127.0.0.1/", schedule=["mon-fri 19:55-20:20"])
    assert [
        schedule.should_record(channel, BERLIN, at(t))
        for t in ("2025-03-14 19:54:55", "2025-03-14 20:20", "2025-03-15 20:00")
    ] == [True, False, False]
    missed = list(schedule.windows(channel, BERLIN, at("2025-03-14 20:00"), at("2025-03-17 20:10")))
    assert missed == [
        (at("2025-03-14 20:00"), at("2025-03-14 20:20")),
        (at("2025-03-17 19:55"), at("2025-03-17 20:10")),
    ]


def test_hls_segments_need_no_extension(db, tmp_path):
    options = ["-f", "hls", "-hls_list_size", 0, "-hls_segment_filename", tmp_path / "part%d"]
    ffmpeg("-i", EXAMPLE, "-t", 20, "-c", "copy", *options, tmp_path / "playlist")
    with servers.files(tmp_path) as served:
        assert blocks(db, record(db, f"{served.url}/playlist"))[0].pictures
