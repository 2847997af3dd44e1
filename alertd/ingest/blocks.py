"""A file as blocks: its sound cut at pauses, each with the pictures and captions that go with it."""

from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path

from msgspec.structs import replace

from alertd.ingest import cutter
from alertd.ingest.cues import CueFeed
from alertd.ingest.files import SUBTITLES
from alertd.ingest.tables import read_text
from alertd.media import captions, packets, subtitles
from alertd.media.decode import MediaFile
from alertd.media.packets import Reel
from alertd.media.probe import Preference
from alertd.records.errors import InputError
from alertd.records.evidence import Block, Cue
from alertd.records.units import to_samples, to_seconds
from alertd.text.captions import unrolled
from alertd.text.words import ends_sentence

_SOUNDLESS, _LONGEST_TEXT = 10.0, 40.0  # seconds in a block of pictures or of timed text


def _text_blocks(cues: Sequence[Cue]) -> Iterator[Block]:
    offset, held = 0, list[Cue]()
    for cue in cues:
        due = held and cue.start - to_seconds(offset) > _SOUNDLESS and cue.start > held[-1].start
        if due and (ends_sentence(held[-1].text) or cue.start - held[0].start > _LONGEST_TEXT):
            yield Block(offset, offset := to_samples(cue.start), cues=tuple(held))
            held = []
        held.append(cue)
    yield Block(offset, max(offset + 1, to_samples(held[-1].end)), cues=tuple(held))


class FileSource:
    """Media or subtitles."""

    def __init__(self, path: Path, wanted: Preference, *, trusted: bool = True) -> None:
        self._media = None if path.suffix.lower() in SUBTITLES else MediaFile(path, wanted, trusted=trusted)
        self._cues = (
            captions.of_track(path, self._media.options, self._media.tracks)
            if self._media
            else subtitles.parse(read_text(path))
        )
        if not (self._media and (self._media.tracks.audio or self._media.tracks.video)):
            self._media, self._cues = (
                None,
                self._cues if any(cue.picture for cue in self._cues) else list(unrolled(self._cues)),
            )
            if not self._cues:
                raise InputError("holds no sound, pictures or subtitles")

    @property
    def duration(self) -> float | None:
        return self._media.tracks.duration if self._media else self._cues[-1].end

    @property
    def damage(self) -> str | None:
        """Known once the blocks have been read."""
        return self._media.damage if self._media else None

    def blocks(self, offset: int = 0) -> Iterator[Block]:
        """From `offset` samples on, which must be where an earlier block ended."""
        if not self._media:
            yield from (block for block in _text_blocks(self._cues) if block.offset >= offset)
            return
        file, tracks = self._media, self._media.tracks
        audio = tracks.audio.index if tracks.audio else None
        cues = CueFeed()
        cues.add(self._cues)
        coded = packets.read(file.path, file.options, tracks.video.index, audio) if tracks.video else iter(())
        reel = Reel(cues.tap(coded))
        for block in cutter.cut(file.sound(), offset):
            pictures = reel.take(block.start, block.end)
            yield replace(block, pictures=pictures, cues=cues.take(block.start, block.end if block.tail else inf))
            offset = block.stop
        while (pictures := reel.take(start := to_seconds(offset), start + _SOUNDLESS)) and (
            not offset or reel.reached > start + 0.5
        ):
            end = min(start + _SOUNDLESS, reel.reached + 0.04)
            own = cues.take(start, end if reel.reached > end + 0.5 else inf)
            yield Block(offset, offset := to_samples(end), pictures=pictures, cues=own)
