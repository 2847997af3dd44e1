"""What a file or stream holds, from ffmpeg's description of it, and which of its tracks to monitor."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from alertd.media.ffmpeg import Process
from alertd.records.errors import InputError
from alertd.text.language import LANGUAGES

READABLE_HEIGHT = 480  # the fewest lines at which a ticker can be read
_STREAM = re.compile(r" {2,4}Stream #0:(\d+)(?:\[\w+\])?(?:\(([^)]+)\))?: (\w+): (\w+)(.*)")
_STILL = re.compile(r"tty|image2|\w+_pipe")


@dataclass(frozen=True)
class Track:
    index: int
    kind: str  # Audio, Video, Subtitle or Data
    codec: str
    language: str
    details: str

    @property
    def height(self) -> int:
        size = re.search(r", \d+x(\d+)", self.details)
        return int(size[1]) if size else 0

    @property
    def usable(self) -> bool:
        if self.kind == "Video":
            return self.height > 0 and "(attached pic)" not in self.details
        return self.codec != "none" and (self.kind != "Audio" or " Hz" in self.details)

    def speaks(self, language: str | None) -> bool:
        return bool(language) and self.language.partition("-")[0] in (language, *LANGUAGES[language or "en"].split())


@dataclass
class Programme:
    number: int | None
    tracks: list[Track] = field(default_factory=list)
    bitrate: int = 0  # of a rung of an HLS ladder

    def of(self, kind: str) -> list[Track]:
        return [track for track in self.tracks if track.kind == kind and track.usable]

    @property
    def height(self) -> int:
        return max((track.height for track in self.of("Video")), default=0)


@dataclass(frozen=True)
class Tracks:
    """Those chosen."""

    audio: Track | None
    video: Track | None
    subtitles: Track | None
    duration: float | None
    exact: bool  # the duration is stated, not guessed from the bit rate
    format: str
    bitrate: int  # bits a second; 0 if unknown


@dataclass(frozen=True)
class Preference:
    language: str | None = None
    video: bool = True
    programme: int | None = None
    audio_track: int | None = None


def _programmes(lines: Iterable[str]) -> list[Programme]:
    found = [Programme(None)]
    for line in lines:
        if number := re.match(r" {2}(?:Program (\d+)|No Program)", line):
            found.append(Programme(int(number[1]) if number[1] else None))
        elif stream := _STREAM.match(line):
            found[-1].tracks.append(Track(int(stream[1]), stream[3], stream[4], stream[2] or "", stream[5]))
        elif rate := re.match(r" +variant_bitrate *: (\d+)", line):
            found[-1].bitrate = found[-1].bitrate or int(rate[1])
    return [programme for programme in found if any(map(programme.of, ("Audio", "Video", "Subtitle")))]


def _cheapest_readable(height: int) -> tuple[bool, int]:
    return height < READABLE_HEIGHT, height if height >= READABLE_HEIGHT else -height


def _programme(found: list[Programme], wanted: Preference, *, ladder: bool) -> Programme:
    if wanted.programme is not None:
        if named := [programme for programme in found if programme.number == wanted.programme]:
            return named[0]
        raise InputError(f"has no programme {wanted.programme}, only {', '.join(str(p.number) for p in found)}")

    def rank(programme: Programme) -> tuple[object, ...]:
        spoken = any(track.speaks(wanted.language) for track in programme.of("Audio"))
        rung = (_cheapest_readable(programme.height) if wanted.video else programme.height, programme.bitrate)
        return (
            not programme.of("Audio"),
            not (programme.of("Audio") or programme.height),
            not spoken,
            rung if ladder else (),
        )

    return min(found, key=rank)


def _audio(tracks: list[Track], wanted: Preference) -> Track | None:
    if wanted.audio_track:
        if wanted.audio_track > len(tracks):
            raise InputError(f"has {len(tracks)} audio tracks, so there is no track {wanted.audio_track}")
        return tracks[wanted.audio_track - 1]

    def rank(track: Track) -> tuple[bool, ...]:
        aside = bool(re.search(r"\((visual impaired|descriptions|comment)\)", track.details)) or track.language in (
            "qad",
            "nar",
        )
        return aside, not track.speaks(wanted.language), "(default)" not in track.details

    return min(tracks, key=rank, default=None)


def _subtitles(tracks: list[Track], audio: Track | None, wanted: Preference) -> Track | None:
    """Those in the language spoken; text before pictures."""

    def rank(track: Track) -> tuple[bool, ...]:
        same = track.speaks(wanted.language) or bool(audio and audio.language and audio.language in track.language)
        return not same, "(forced)" in track.details, track.codec in BITMAP_SUBTITLES

    return min(tracks, key=rank, default=None)


BITMAP_SUBTITLES = ("dvb_subtitle", "dvd_subtitle", "hdmv_pgs_subtitle")


def choose(lines: list[str], wanted: Preference) -> Tracks:
    text = "\n".join(lines)
    container = re.search(r"^Input #0, (\S+), from", text, re.M)
    found = _programmes(lines)
    if not container or _STILL.fullmatch(container[1]) or not found:
        raise InputError("holds no audio or video that can be decoded")
    programme = _programme(found, wanted, ladder=container[1] in ("hls", "dash"))
    audio = _audio(programme.of("Audio"), wanted)
    video = min(programme.of("Video"), key=lambda track: _cheapest_readable(track.height), default=None)
    if not (audio or wanted.video):
        raise InputError("has no sound, and its video is switched off")
    length = re.search(r"^  Duration: (\d+):(\d+):([\d.]+)", text, re.M)
    rate = re.search(r"^  Duration: .* bitrate: (\d+) kb/s", text, re.M)
    return Tracks(
        audio,
        video if wanted.video else None,
        _subtitles(programme.of("Subtitle"), audio, wanted),
        int(length[1]) * 3600 + int(length[2]) * 60 + float(length[3]) if length else None,
        "Estimating duration from bitrate" not in text,
        container[1],
        programme.bitrate or (1000 * int(rate[1]) if rate else 0),
    )


def probe(
    address: str,
    options: Mapping[str, object],
    wanted: Preference,
    environment: Mapping[str, str] | None = None,
    timeout: float = 25,
) -> Tracks:
    lines: list[str] = []
    arguments = [part for name, value in options.items() for part in (f"-{name}", str(value))]
    lasting = not address.startswith("file:")
    command = [*arguments, "-i", address]
    with Process(command, level="info", listener=lines.append, lasting=lasting, environment=environment) as process:
        status = process.wait(timeout)
    if not any(line.startswith("Input #0") for line in lines):
        reason = "no answer" if status < 0 else process.complaint.removeprefix("Error opening input files: ")
        if any("certificate verify failed" in line for line in lines):
            reason = "its certificate cannot be verified"
        raise InputError("not audio or video that ffmpeg can read" if "Invalid data" in reason else reason)
    return choose(lines, wanted)
