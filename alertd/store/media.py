"""The captured files of live recordings."""

from dataclasses import dataclass
from math import inf
from pathlib import Path

from alertd.media.tape import Piece, Tape
from alertd.records.stories import Recording
from alertd.records.units import RATE
from alertd.store.database import Database, listing


@dataclass(frozen=True)
class Captured:
    path: str
    recording: int
    start: float
    stop: float
    created: float


def add(db: Database, path: str, recording: int, start: float, now: float) -> None:
    """The piece before it ends where it starts."""
    with db.write():
        close(db, recording, start)
        db.run("INSERT INTO media (path, recording, start, created) VALUES (?, ?, ?, ?)", path, recording, start, now)


def close(db: Database, recording: int, stop: float) -> None:
    last = "SELECT path FROM media WHERE recording = ?2 ORDER BY start DESC LIMIT 1"
    db.run(f"UPDATE media SET stop = max(start, ?1) WHERE path = ({last}) AND stop IS NULL", stop, recording)


def newest(db: Database, recording: int) -> tuple[str, float] | None:
    """Its path and start."""
    return next(
        iter(db.rows("SELECT path, start FROM media WHERE recording = ? ORDER BY start DESC LIMIT 1", recording)), None
    )


def pieces(db: Database, recording: Recording, start: float, end: float) -> list[Piece]:
    if recording.kind != "live":
        return [Piece(Path(recording.path))] if recording.kind == "file" else []
    rows = db.rows(
        "SELECT path, start, stop FROM media WHERE recording = ?1 AND start < ?3 AND start >="
        " coalesce((SELECT max(start) FROM media WHERE recording = ?1 AND start <= ?2), -1e9) ORDER BY start",
        recording.id, start, end,
    )  # fmt: skip
    return [
        Piece(db.state / path, first, inf if stop is None else stop)
        for path, first, stop in rows
        if stop is None or stop > start
    ]


def tape(db: Database, recording: Recording, start: float, end: float) -> Tape:
    return Tape(pieces(db, recording, start - 10, end + 1), recording.language)


def oldest(db: Database, before: float, limit: int, *, compact: bool | None = None) -> list[Captured]:
    """Only those that have been analysed."""
    rows = db.rows(
        "SELECT m.path, recording, start, stop, m.created FROM media m JOIN recordings r ON r.id = recording"
        " WHERE compact = ?1 AND m.created < ?2 AND stop IS NOT NULL"
        f" AND (finished OR (stop + 30) * {RATE} <= position)"
        " ORDER BY m.created LIMIT ?3",
        bool(compact), before, limit,
    )  # fmt: skip
    found = [Captured(*row) for row in rows]
    if compact is None:
        found += oldest(db, before, limit, compact=True)
    return sorted(found, key=lambda piece: piece.created)[:limit]


def remove(db: Database, paths: list[str]) -> None:
    db.run("DELETE FROM media WHERE path IN (SELECT value FROM json_each(?))", listing(paths))


def add_compact(db: Database, old: list[Captured], path: str) -> None:
    """One compact file takes the place of consecutive pieces."""
    with db.write():
        remove(db, [piece.path for piece in old])
        db.run(
            "INSERT INTO media VALUES (?, ?, ?, ?, ?, 1)",
            path,
            old[0].recording,
            old[0].start,
            old[-1].stop,
            old[-1].created,
        )


def is_known(db: Database, path: str) -> bool:
    return bool(db.value("SELECT 1 FROM media WHERE path = ?", path))


def add_whole(db: Database, path: str, recording: int, now: float) -> None:
    """A downloaded episode. It is kept as it came, for as long as audio is."""
    db.run("INSERT OR IGNORE INTO media VALUES (?, ?, 0, 0, ?, 1)", path, recording, now)
