"""A live recording as blocks, read from disk while it is still being captured."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from msgspec.structs import replace

from alertd.ingest import cutter
from alertd.ingest.cues import LEAD_IN, CueFeed
from alertd.ingest.spool import Spool
from alertd.media import captions, packets
from alertd.media.ffmpeg import file_address, file_options
from alertd.media.packets import Reel
from alertd.media.probe import Preference, Tracks, probe
from alertd.media.streams import CUES
from alertd.media.tape import Piece
from alertd.records.errors import InputError
from alertd.records.evidence import Block, Cue
from alertd.records.stories import Recording
from alertd.records.units import SAMPLE_BYTES
from alertd.store import media, recordings
from alertd.store.database import Database


def _packets(pieces: list[Piece]) -> Iterator[packets.Coded]:
    for piece in pieces:
        with suppress(InputError):  # one that a crash cut short
            yield from packets.read(piece.path, {}, start=piece.start)


class _Companions:
    """The pictures and captions of each block, from the captured pieces."""

    def __init__(self, db: Database, recording: Recording) -> None:
        self._db, self._recording = db, recording
        self._tracks: Tracks | None = None
        self._lead, self._read = 0.0, 0
        self._text: list[Cue] = []

    def _text_cues(self, since: float) -> list[Cue]:
        """ffmpeg appends them to a file, of which only whole cues are taken."""
        with suppress(FileNotFoundError), (self._db.state / self._recording.path / CUES).open("rb") as file:
            file.seek(self._read)
            fresh = b"".join(file.read().rpartition(b"\n\n")[:2])
            self._read += len(fresh)
            self._text += captions.from_text(fresh.decode(errors="replace"), -self._lead)
        self._text = [cue for cue in self._text if cue.start >= since]
        return self._text

    def add_to(self, block: Block) -> Block:
        pieces = media.pieces(self._db, self._recording, block.start - LEAD_IN, block.end + 1)
        if self._tracks is None and pieces:
            with suppress(InputError):
                self._lead = packets.origin(self._db.state / self._recording.path / "0000000.ts").lead
            with suppress(InputError):
                self._tracks = probe(file_address(pieces[0].path), file_options(), Preference())
        cues, tracks = CueFeed(), self._tracks
        cues.add(self._text_cues(block.start - LEAD_IN))
        for piece in pieces:
            if tracks and piece.end > block.start:
                cues.add(captions.of_track(piece.path, file_options(), tracks, piece.start))
        pictures = (
            Reel(list(cues.tap(_packets(pieces)))).take(block.start, block.end) if tracks and tracks.video else None
        )
        return replace(block, pictures=pictures, cues=cues.take(block.start, block.end))


def blocks(db: Database, recording: Recording, offset: int) -> Iterator[Block | None]:
    """None means "not yet". It ends when the recording has."""
    spool, companions = Spool(db.state / recording.path), _Companions(db, recording)
    while True:
        ended, place = not recordings.progress(db, recording.id).capturing, offset * SAMPLE_BYTES
        if not ended and not spool.reaches(place + cutter.WINDOW_BYTES):
            yield None
        elif block := cutter.next_block(offset, spool.read(place, cutter.WINDOW_BYTES), final=ended):
            offset = block.stop
            yield companions.add_to(block)
        else:
            return


def clear_up(db: Database, recording: Recording) -> None:
    """Once it has been analysed to its end, only its pieces are kept."""
    Spool(db.state / recording.path).discard(inf)
    (db.state / recording.path / CUES).unlink(missing_ok=True)
