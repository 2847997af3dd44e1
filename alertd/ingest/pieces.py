"""Enters the pieces that ffmpeg writes into the store, and closes a recording, also after a crash."""

import shutil
from pathlib import Path

from alertd.ingest.spool import Spool
from alertd.media import packets
from alertd.records.errors import InputError
from alertd.records.stories import Recording
from alertd.records.units import SAMPLE_BYTES, to_seconds
from alertd.store import media, recordings
from alertd.store.database import Database

_WRAP = 2**33 / 90_000  # MPEG-TS time starts again after 26.5 hours


def register(db: Database, recording: Recording, now: float) -> Path:
    """A piece starts where its first sound does, by the distance in timestamps from the piece before.

    Gives the file that is to come next.
    """
    while True:
        newest = media.newest(db, recording.id)
        number = int(Path(newest[0]).stem) + 1 if newest else 0
        name = f"{recording.path}/{number:07}.ts"
        if not (db.state / name).exists():
            return db.state / name
        try:
            stamp = packets.first_stamp(db.state / name)
            start = newest[1] + (stamp - packets.first_stamp(db.state / newest[0])) % _WRAP if newest else 0.0
        except InputError:
            if not (db.state / f"{recording.path}/{number + 1:07}.ts").exists():
                return db.state / name  # still being written
            start = newest[1] + 1 if newest else 0.0
        media.add(db, name, recording.id, start if not newest or start - newest[1] < 3600 else newest[1] + 1, now)


def close(db: Database, recording: Recording, now: float) -> None:
    folder = db.state / recording.path
    register(db, recording, now)
    with db.write():
        captured = max(Spool(folder).size() // SAMPLE_BYTES, recordings.progress(db, recording.id).position)
        recordings.note_captured(db, recording.id, captured, capturing=False)
        media.close(db, recording.id, to_seconds(captured))
        empty = recordings.remove_if_empty(db, recording.id)
    if empty:
        shutil.rmtree(folder, ignore_errors=True)
    for unreadable in folder.glob("*.ts"):
        if not media.is_known(db, f"{recording.path}/{unreadable.name}"):
            unreadable.unlink()


def close_all(db: Database, now: float) -> None:
    """Those that a crash has left open."""
    for recording in recordings.unfinished(db):
        if recordings.progress(db, recording.id).capturing:
            close(db, recording, now)
