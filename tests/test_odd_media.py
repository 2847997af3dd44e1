import os

from benchmarks.rig.basics import ffmpeg
from tests.builders import EXAMPLE

LATIN_TAG = os.fsdecode(b"title=K\xf6ln")
CODINGS = {
    "-dash first.MP3": ["-vn", "-ar", 8000, "-ac", 1],
    "Nachrichten: Köln [1] 100%d.wav": ["-vn", "-ar", 96_000, "-c:a", "pcm_f32le"],
    'it\'s "quoted"|piped;$HOME.m4a': ["-vn", "-ac", 6, "-metadata", "title=x\n  Stream #0:9: Video: h264, 99x99"],
    os.fsdecode(b"latin-1 \xe9.ogg"): ["-vn", "-ac", 2, "-af", "pan=stereo|c1=c0"],
    "out of phase.flac": ["-vn", "-af", "pan=stereo|c0=c0|c1=-1*c0"],
    "quiet.flac": ["-vn", "-af", "volume=-40dB"],
    "cover.mp3": ["-filter:v", "select=eq(n\\,0)", "-c:v", "mjpeg", "-disposition:v", "attached_pic"],
    "upright.mkv": ["-vf", "scale=181:321,fps=7", "-c:v", "ffv1", "-pix_fmt", "gray", "-c:a", "flac"],
    "tags.mkv": ["-c", "copy", "-metadata", LATIN_TAG, "-metadata:s:v", LATIN_TAG],
    "mislabelled.avi": ["-vn", "-f", "mp3"],
}


def test_ordinary_media_work_whatever_their_name_tags_layout_rate_or_channels(home):
    (folder := home.folder / "media").mkdir()
    for name, coding in CODINGS.items():
        ffmpeg("-t", 14, "-i", EXAMPLE, *coding, f"file:{folder / name}")
    for other in ("Thumbs.db", "._cover.mp3", "notes.docx", "folder.jpg", "cover.mp3.part"):
        (folder / other).write_bytes(b"\0junk")
    home.profile("desk", {"mentions": "Nobel Prize"})
    segments = home.lines("replay", "media", "--json")
    sources = {segment["source"] for segment in segments}
    assert len(sources) == len(CODINGS)
    assert sources - {segment["source"] for segment in segments if segment["alerts"]} == set()
    assert len(home.lines("replay", "media", "--json")) == len(segments)


def test_results_are_utf_8_in_any_locale(home, monkeypatch):
    (home.folder / "news.txt").write_text("A storm is near Zürich.", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zürich" in home.call("replay", "news.txt").stdout
