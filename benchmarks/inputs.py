"""Recordings and profiles that several benchmarks make from the real data, and keep in a work folder."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from alertd.records.units import RATE
from alertd.text.language import zipf
from benchmarks.data import librispeech, names_in, rows, sound
from benchmarks.rig.basics import ffmpeg
from benchmarks.rig.daemon import Home
from benchmarks.rig.servers import MP3

_H264 = ["-c:v", "libx264", "-preset", "medium", "-b:v", "2500k", "-g", 50]


@dataclass(frozen=True)
class Inputs:
    data: Path
    work: Path

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.work / name).exists():
            self.work.mkdir(parents=True, exist_ok=True)
            make(partial := self.work / f"partial-{name}")
            partial.rename(path)
        return path

    def _joined(self, name: str, paths: list[Path], *coding: object) -> Path:
        def make(target: Path) -> None:
            (raw := self.work / "joined.raw").write_bytes(b"".join(map(sound, paths)))
            ffmpeg("-f", "s16le", "-ar", RATE, "-i", raw, *coding, target)
            raw.unlink()

        return self._kept(name, make)

    @property
    def newscast(self) -> Path:
        return self.data / "voa-newscast/newscast.mp3"

    @property
    def readings(self) -> Path:
        """The LibriSpeech utterances, one after the other."""
        return self._joined("readings.flac", [*librispeech(self.data)])

    @property
    def pool(self) -> Path:
        """All the radio reports: 100 minutes, with nothing twice."""
        return self._joined("pool.mp3", sorted(self.data.glob("voa-stories/*.mp3")), *MP3)

    @property
    def shows(self) -> Path:
        """The radio shows, whose stories are short."""
        return self._joined("shows.mp3", sorted(self.data.glob("radio-shows/*.mp3")), *MP3)

    def radio(self, start: int, length: int, source: Path | None = None) -> Path:
        source = source or self.pool
        cut = ["-ss", start, "-t", length, "-i", source, "-c", "copy", "-write_xing", 0, "-id3v2_version", 0]
        return self._kept(f"{source.stem}-{start}-{length}.mp3", lambda target: ffmpeg(*cut, target))

    @property
    def pictures(self) -> Path:
        """Half a minute of real news with a headline and a ticker, at 720 lines and 25 frames a second."""
        source = ["-i", self.data / "tv-clips/aljazeera.mp4", "-t", 30, "-an", "-vf", "scale=1280:720"]
        return self._kept("pictures.mp4", lambda target: ffmpeg(*source, *_H264, target))

    def with_pictures(self, audio: Path) -> list[object]:
        """Arguments for ffmpeg. The pictures come round again, which saves nothing: analysis has no memory."""
        return ["-stream_loop", -1, "-i", self.pictures, "-i", audio, "-shortest", "-c", "copy"]

    def tv(self, audio: Path) -> Path:
        return self._kept(f"tv-{audio.stem}.mkv", lambda target: ffmpeg(*self.with_pictures(audio), target))

    def names(self, count: int = 150) -> list[str]:
        """The 150 of the watch list, then rare names from Wikipedia's events that the reports never say."""
        folder = self.data / "voa-stories"
        watched = (folder / "watchlist.txt").read_text().split()
        if count <= len(watched):
            return watched[:count]
        scripts = " ".join(path.with_suffix(".txt").read_text().lower() for path in sorted(folder.glob("*.mp3")))
        events = rows(self.data / "topic-corpora/wikipedia-events.jsonl.gz")
        seen = Counter(name for row in events for name in names_in(row["text"]))
        rare = (name for name, times in seen.items() if times > 1 and zipf(name, "en") < 4)
        others = sorted(name for name in rare if name.lower() not in scripts and name not in watched)
        return watched + random.Random(0).sample(others, count - len(watched))

    def watch_names(self, home: Home) -> None:
        home.profile("desk", *({"mentions": name} for name in self.names()))

    def subscribe(self, home: Home, count: int) -> None:
        """Each profile has five names. One in ten also has a daily digest of a topic."""
        names = self.names(5 * count)
        for number in range(count):
            digest = [{"topics": "health", "deliver": "daily 07:00"}] * (number % 10 == 0)
            home.profile(f"reader-{number}", *({"mentions": name} for name in names[number::count]), *digest)
