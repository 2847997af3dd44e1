"""Keeps the archive within its age and space. It touches only what the daemon captured."""

import logging
import shutil
import time
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from alertd.config.settings import Keep
from alertd.delivery.clips import CACHED
from alertd.media.tape import Piece, Tape
from alertd.records.errors import InputError
from alertd.records.units import DAY
from alertd.store import expiry, media, prints
from alertd.store.database import Database
from alertd.store.media import Captured
from alertd.stories.repeats import MEMORY

log = logging.getLogger(__name__)
SET_ASIDE = "set-aside"  # the folder of blocks that could not be analysed
_COMPACT_SECONDS = 600.0  # of sound in one Opus file
_WORK_SECONDS = 45.0  # for one round
_BATCH = 2000


def _delete(db: Database, pieces: list[Captured]) -> None:
    """Files first: a row without its file does no harm, and on a full disk the rows may have to wait."""
    for piece in pieces:
        (db.state / piece.path).unlink(missing_ok=True)
    media.remove(db, [piece.path for piece in pieces])
    for folder in {(db.state / piece.path).parent for piece in pieces}:
        with suppress(OSError):  # unless it is empty
            folder.rmdir()


def _compact(db: Database, run: list[Captured]) -> None:
    name = str(Path(run[0].path).with_suffix(".opus"))
    if tape := Tape([Piece(db.state / piece.path, piece.start, piece.stop) for piece in run]):
        tape.compact(db.state / name, run[0].start, run[-1].stop)
        media.add_compact(db, run, name)
    _delete(db, run)


def _compact_old(db: Database, before: float, deadline: float) -> None:
    due = sorted(media.oldest(db, before, _BATCH, compact=False), key=lambda piece: (piece.recording, piece.start))
    for _, group in groupby(due, lambda piece: (piece.recording, piece.start // _COMPACT_SECONDS)):
        run = list(group)
        if (
            time.monotonic() < deadline and run[0].created < before - _COMPACT_SECONDS
        ):  # by then the rest of its run is due
            try:
                _compact(db, run)
            except InputError as error:
                log.warning("Old media could not be made compact, and stay as they are: %s", error)


def _clear(folder: Path, before: float) -> None:
    for path in folder.glob("*"):
        if path.stat().st_mtime < before:
            path.unlink(missing_ok=True)


def make_room(db: Database, free: int) -> int:
    """Deletes the oldest media until `free` bytes are; how many files that took."""
    count = 0
    if shutil.disk_usage(db.state).free < free:
        _clear(db.state / CACHED, time.time() - 60)
    while shutil.disk_usage(db.state).free < free and (oldest := media.oldest(db, float("inf"), 5)):
        _delete(db, oldest)
        count += len(oldest)
    return count


def apply(db: Database, keep: Keep, now: float) -> None:
    """One round of bounded length."""
    deadline = time.monotonic() + _WORK_SECONDS
    _clear(db.state / CACHED, time.time() - DAY)
    _clear(db.state / SET_ASIDE, time.time() - max(keep.video, keep.audio))
    while time.monotonic() < deadline and (expired := media.oldest(db, now - max(keep.video, keep.audio), _BATCH)):
        _delete(db, expired)
    _compact_old(db, now - keep.video, deadline)
    if now - (db.fact("expired") or 0) > 3600:
        while keep.transcripts < now and expiry.expire(db, now - keep.transcripts):
            if time.monotonic() > deadline:
                return
        if now // DAY != (db.fact("expired") or 0) // DAY:
            prints.forget(db, now - MEMORY)
        db.set_fact("expired", now)
