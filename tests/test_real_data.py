"""On recordings made by others. They run when ALERTD_DATA names the folder."""

import shutil

import pysubs2
import pytest

from alertd.evaluation import words
from alertd.ingest import cutter
from alertd.ingest.blocks import FileSource
from alertd.ingest.files import MEDIA
from alertd.media.probe import Preference
from alertd.records.errors import InputError
from alertd.records.units import to_samples
from alertd.text.captions import timed_words
from alertd.text.words import text_of
from benchmarks.data import librispeech, over_music, sound
from tests.builders import ROOT


def test_the_newscast_gives_two_mails_and_finds_the_misspelled_names(data, home, mail):
    names = [
        "Widodo",
        "Baku",
        "Bandung",
        "Weissman",
        "Karolinska",
        "Bankman-Fried",
        "Bahrain",
        "Bangkok",
        "Weinstein",
        "Caroline",
    ]
    shutil.copy(ROOT / "profiles/desk.yaml", home.folder / "profiles")
    home.profile("names", *({"mentions": name} for name in names))
    home.configure(mail=mail.settings)
    segments = home.lines("replay", data / "voa-newscast/newscast.mp3", "--json", "--send")
    found = [sorted(alert["interest"] for alert in s["alerts"] if alert["profile"] == "names") for s in segments]
    assert found == [["Karolinska", "Weissman"], ["Baku"], [], ["Bankman-Fried"], ["Bandung", "Widodo"], []]
    assert len(" ".join(segment["text"] for segment in segments).split()) >= 650
    nobel, armenia = (received for received in mail.received if received.message["To"] == "desk@example.org")
    assert nobel.subject == "Nobel Prize on newscast: The first Nobel Prize of the Year has been awarded"
    assert armenia.subject.startswith("Azerbaijan on newscast: Armenia urged")
    assert "*Nobel Prize*" in nobel.body()
    assert "*Azerbaijan*" in armenia.body()
    assert "0:4" in armenia.body()


def test_music_under_speech_leaves_no_holes_and_is_speech(data, engine):
    mixed = over_music(sound(data / "voa-newscast/newscast.mp3"), sound(next(data.glob("music/*Vibe*.ogg"))), 15)
    evidence = [job.result() for job in [engine.analyse(block, None, ()) for block in cutter.cut([mixed])]]
    assert sum(len(block.words) for block in evidence) >= 620
    assert max(block.sound.music for block in evidence if block.words) < 0.5


@pytest.mark.parametrize(("start", "end", "phrase"), [(51.9, 55.0, "resume on friday"), (68.7, 73.4, "their trophy")])
def test_another_voice_cut_in_between_dead_silences_is_heard(data, engine, speech, start, end, phrase):
    def part(pcm, start, end):
        return pcm[2 * to_samples(start) : 2 * to_samples(end)]

    for report in map(sound, sorted(data.glob("voa-stories/*.mp3"))[:4]):
        pieces = [part(report, 20, 23.125), part(speech, start, end), part(report, 32.5, 40)]
        blocks = cutter.cut([bytes(16_000).join(pieces)])
        heard = text_of([word for block in blocks for word in engine.hear(block, "en").result().words])
        assert phrase in heard.lower()


def test_a_song_does_not_alert(data, home):
    home.profile("desk", {"mentions": ["fishing", "darling", "day"]})
    segments = home.lines("replay", next(data.glob("music/*Fishin*.ogg")), "--json")
    assert "darling" in " ".join(segment["text"] for segment in segments)
    assert {(segment["kind"], len(segment["alerts"])) for segment in segments} == {("music", 0)}


def test_word_errors_and_calibration(data, engine):
    figures = words.score(engine, librispeech(data))
    assert figures.word_error_rate < 0.048
    assert figures.calibration_error < 0.05


def test_german_stays_german(data, engine):
    assert words.score(engine, words.references(sorted(data.glob("fleurs/*-de-*.ogg"))), "de").word_error_rate < 0.045


def test_the_headline_belongs_to_the_story_and_the_ticker_does_not(data, home):
    home.profile(
        "desk", {"mentions": "Haftar"}, {"mentions": "White Helmets"}, {"name": "Libya", "query": "Tripoli NOT Aleppo"}
    )
    segments = home.lines("replay", data / "tv-clips/aljazeera.mp4", "--json")
    (story,) = (segment for segment in segments if segment["kind"] != "ticker")
    assert (story["title"], [alert["interest"] for alert in story["alerts"]]) == (
        "TRIPOLI OPEN TO TALKS WITH HAFTAR",
        ["Haftar", "Libya"],
    )
    assert "screen" in [hit["via"] for hit in story["alerts"][0]["hits"]]
    assert [
        alert["interest"] for segment in segments if segment["kind"] == "ticker" for alert in segment["alerts"]
    ] == ["White Helmets"]


def captions(path):
    return text_of(word for block in FileSource(path, Preference()).blocks() for word in timed_words(block.cues))


def test_teletext(data):
    expected = " ".join(event.plaintext for event in pysubs2.load(data / "broadcast-ts/test-012.srt"))
    assert captions(data / "broadcast-ts/test-012.ts").split() == expected.split()


@pytest.mark.parametrize(
    ("name", "word", "count"),
    [
        ("muxjs/multi-channel-608-captions.ts", "FOLKS", 1),
        ("shaka/captions-test.ts", "captions", 3),
        ("media3/hls/cea608/manifest.m3u8", "subtitle", 2),
        ("shaka/hls-text-offset/index.m3u8", "robot", 1),
    ],
)
def test_captions_in_streams_give_each_word_once(data, name, word, count):
    assert captions(data / "stream-fixtures" / name).count(word) == count


def test_bitmap_subtitles_are_read(data, engine):
    (block, *_) = FileSource(data / "broadcast-ts/arte-hls/test-089.000003.ts", Preference("fr")).blocks()
    evidence = engine.analyse(block, "fr", (), "instead").result()
    assert evidence.captioned
    assert "habite près des bords" in text_of(evidence.words)


def test_every_fixture_gives_blocks_or_a_reason(data):
    paths = [
        path
        for folder in ("broadcast-ts", "stream-fixtures")
        for path in (data / folder).rglob("*")
        if path.suffix in (*MEDIA, ".m3u8")
    ]
    refused = []
    for path in paths:
        try:
            assert list(FileSource(path, Preference()).blocks())
        except InputError as error:
            refused.append((path.name, str(error)))
    assert (len(paths) > 50, refused) == (True, [])
