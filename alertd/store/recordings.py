"""Recordings: how far each is captured and analysed, and when it aired."""

import os
from dataclasses import dataclass
from typing import Any

from msgspec.structs import astuple, replace

from alertd.records.errors import InputError
from alertd.records.stories import Recording
from alertd.store.database import Database

COLUMNS = "r.key, r.kind, r.channel, r.source, r.path, r.language, r.aired, r.digest, r.monitored, r.id"


@dataclass(frozen=True)
class Progress:
    position: int
    captured: int
    capturing: bool
    finished: bool
    problem: str | None


def from_row(row: Any) -> Recording:
    recording = Recording(*row)
    return replace(recording, path=os.fsdecode(recording.path), monitored=bool(recording.monitored))


def _to_row(recording: Recording) -> tuple[object, ...]:
    """A path need not be UTF-8, so one that is not plain is stored as its bytes."""
    return astuple(recording if recording.path.isprintable() else replace(recording, path=os.fsencode(recording.path)))


def _select(db: Database, condition: str, *values: object) -> list[Recording]:
    return [from_row(row) for row in db.rows(f"SELECT {COLUMNS} FROM recordings r WHERE {condition}", *values)]


def get(db: Database, number: int) -> Recording | None:
    return next(iter(_select(db, "id = ?", number)), None)


def by_key(db: Database, key: str) -> Recording | None:
    return next(iter(_select(db, "key = ?", key)), None)


def by_digest(db: Database, digest: str) -> list[Recording]:
    return _select(db, "digest = ?", digest)


def unfinished(db: Database) -> list[Recording]:
    """The daemon's own, oldest first."""
    return _select(db, "NOT finished AND monitored ORDER BY id")


def backlogs(db: Database) -> dict[int, int]:
    """The samples of each unfinished recording that are captured and not yet analysed."""
    return dict(db.rows("SELECT id, captured - position FROM recordings WHERE NOT finished"))


def add(db: Database, recording: Recording, now: float, *, capturing: bool = False) -> Recording:
    number = db.value(
        "INSERT INTO recordings (key, kind, channel, source, path, language, aired, digest, monitored,"
        " created, capturing)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        *_to_row(recording)[:-1], now, capturing,
    )  # fmt: skip
    return replace(recording, id=number)


def update(db: Database, recording: Recording) -> None:
    columns = "channel = ?3, source = ?4, path = ?5, language = ?6, aired = ?7"
    db.run(f"UPDATE recordings SET {columns} WHERE id = ?10", *_to_row(recording))


def progress(db: Database, number: int) -> Progress:
    return Progress(
        *db.rows("SELECT position, captured, capturing, finished, problem FROM recordings WHERE id = ?", number)[0]
    )


def tracker_state(db: Database, number: int) -> bytes | None:
    state: bytes | None = db.value("SELECT state FROM trackers WHERE recording = ?", number)
    return state


def advance(db: Database, number: int, old: int, new: int, state: bytes | None) -> None:
    """Moves the position on, with the tracker's state there. Without a state, the recording is finished."""
    sql = "UPDATE recordings SET position = ?, finished = ? WHERE id = ? AND position = ? AND NOT finished"
    if not db.run(sql, new, state is None, number, old):
        raise InputError("another alertd is analysing it")
    if state is None:
        db.run("DELETE FROM trackers WHERE recording = ?", number)
    else:
        db.run("INSERT OR REPLACE INTO trackers VALUES (?, ?)", number, state)


def note_captured(db: Database, number: int, samples: int, *, capturing: bool) -> None:
    db.run("UPDATE recordings SET captured = ?, capturing = ? WHERE id = ?", samples, capturing, number)


def note_problem(db: Database, number: int, problem: str) -> None:
    db.run("UPDATE recordings SET problem = ? WHERE id = ?", problem, number)


def anchor(db: Database, number: int, at: float, aired: float) -> None:
    if at:
        db.run("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?)", number, at, aired)
    else:
        db.run("UPDATE recordings SET aired = ? WHERE id = ?", aired, number)


def air_time(db: Database, number: int, at: float) -> float | None:
    sql = "SELECT aired + ?2 - at FROM anchors WHERE recording = ?1 AND at <= ?2 ORDER BY at DESC LIMIT 1"
    time: float | None = db.value(sql, number, at) or db.value(
        "SELECT aired + ? FROM recordings WHERE id = ?", at, number
    )
    return time


def channels(db: Database) -> list[str]:
    """Skips through the index, from each name to the next."""
    return db.column(
        "WITH RECURSIVE names (name) AS (SELECT min(channel) FROM recordings UNION ALL"
        " SELECT (SELECT min(channel) FROM recordings WHERE channel > name) FROM names WHERE name IS NOT NULL)"
        " SELECT name FROM names WHERE name IS NOT NULL"
    )


def is_seen(db: Database, channel: str, item: str) -> bool:
    return bool(db.value("SELECT 1 FROM seen WHERE channel = ? AND item = ?", channel, item))


def mark_seen(db: Database, channel: str, item: str) -> None:
    db.run("INSERT OR IGNORE INTO seen VALUES (?, ?)", channel, item)


def remove_if_empty(db: Database, number: int) -> bool:
    """A connection that gave nothing."""
    with db.write():
        db.run("DELETE FROM media WHERE recording = ?1 AND (SELECT captured FROM recordings WHERE id = ?1) = 0", number)
        return bool(db.run("DELETE FROM recordings WHERE id = ? AND captured = 0", number))
