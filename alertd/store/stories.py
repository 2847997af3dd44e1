"""Stories and their contents."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from typing import Any

from alertd.config.times import midnight
from alertd.records.stories import Content, Story
from alertd.store import index, recordings
from alertd.store.database import Database, listing, pack, unpack

_SELECT = f"""SELECT s.id, start, stop, {{}}, s.kind, title, extract, s.aired, repeat_of, topics, {recordings.COLUMNS}
FROM stories s JOIN recordings r ON r.id = s.recording"""
_WHOLE = _SELECT.format("(SELECT content FROM contents WHERE story = number)")
_OUTLINE = _SELECT.format("NULL")
_PAGE = 200


@dataclass(frozen=True)
class Scope:
    """A part of the archive. A story without a date lies in no period."""

    channels: Sequence[str] = ()
    since: float | None = None
    until: float | None = None

    @classmethod
    def of_days(cls, channels: Sequence[str], first: date | None, last: date | None, zone: tzinfo) -> Scope:
        """Both days included."""
        return cls(
            channels,
            midnight(first, zone) if first else None,
            midnight(last + timedelta(days=1), zone) if last else None,
        )

    @property
    def numbers(self) -> tuple[int, int]:
        return (0 if self.since is None else number_at(self.since)), (
            2**62 if self.until is None else number_at(self.until)
        )

    def holds(self, story: Story) -> bool:
        dated = story.aired is not None or (self.since is None and self.until is None)
        return dated and (not self.channels or story.recording.channel.casefold() in map(str.casefold, self.channels))


def number_at(time: float) -> int:
    return (int(time) + 2**32) << 20


def _from_row(row: Any) -> Story:
    name, start, stop, blob, kind, title, extract, aired, repeat_of, topics = row[:10]
    content = unpack(blob, Content) if blob else Content()
    named = tuple((topic, score) for topic, score in json.loads(topics))
    return Story(
        name, recordings.from_row(row[10:]), start, stop, content, kind, title, extract, aired, repeat_of, named
    )


def add(db: Database, story: Story, now: float) -> int:
    """Its number."""
    first = number_at(now if story.aired is None else story.aired)
    last = db.value("SELECT max(number) FROM stories WHERE number >= ?1 AND number < ?1 + (1 << 20)", first)
    number = first if last is None else int(last) + 1
    db.run(
        "INSERT INTO stories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        number, story.id, story.recording.id, story.start, story.end, story.kind, story.title, story.extract,
        story.aired, story.repeat_of, listing(story.topics),
    )  # fmt: skip
    db.run("INSERT INTO contents VALUES (?, ?)", number, pack(story.content))
    index.add(db, number, story)
    return number


def remove(db: Database, name: str) -> None:
    for number in db.column("DELETE FROM stories WHERE id = ? RETURNING number", name):
        index.remove(db, number)


def update_content(db: Database, story: Story) -> None:
    with db.write():
        for number in db.column("SELECT number FROM stories WHERE id = ?", story.id):
            db.run("UPDATE contents SET content = ? WHERE story = ?", pack(story.content), number)
            index.remove(db, number)
            index.add(db, number, story)


def get(db: Database, name: str) -> Story | None:
    return next(map(_from_row, db.rows(f"{_WHOLE} WHERE s.id = ?", name)), None)


def by_number(db: Database, number: int) -> Story | None:
    return next(map(_from_row, db.rows(f"{_WHOLE} WHERE number = ?", number)), None)


def of_recording(db: Database, recording: int) -> Iterator[Story]:
    """In order, one at a time."""
    for name in db.column("SELECT id FROM stories WHERE recording = ? ORDER BY start, kind", recording):
        if story := get(db, name):
            yield story


def number_of(db: Database, name: str) -> int | None:
    number: int | None = db.value("SELECT number FROM stories WHERE id = ?", name)
    return number


def numbers(db: Database, low: int = 0, high: int = 2**62) -> Iterator[int]:
    """Newest first."""
    while page := db.column(
        "SELECT number FROM stories WHERE number >= ? AND number < ? ORDER BY number DESC LIMIT ?", low, high, _PAGE
    ):
        yield from page
        high = page[-1]


def outlines(db: Database, channel: str, since: float, until: float) -> list[Story]:
    """A channel's stories in a period, without their contents."""
    sql = f"{_OUTLINE} WHERE number >= ? AND number < ? AND +channel = ? AND s.aired IS NOT NULL ORDER BY number"
    return [_from_row(row) for row in db.rows(sql, number_at(since), number_at(until), channel)]


def other_airings(db: Database, story: Story, limit: int = 200) -> list[Story]:
    """Without their contents."""
    sql = f"{_OUTLINE} WHERE (s.id = ?1 OR repeat_of = ?1) AND s.id != ?2 ORDER BY number LIMIT ?3"
    return [_from_row(row) for row in db.rows(sql, story.repeat_of or story.id, story.id, limit)]


def latest_air_time(db: Database, channel: str) -> float | None:
    latest = "SELECT id FROM recordings WHERE channel = ? AND aired IS NOT NULL ORDER BY aired DESC LIMIT 20"
    sql = (
        f"SELECT max((SELECT aired FROM stories WHERE recording = r.id ORDER BY start DESC LIMIT 1)) FROM ({latest}) r"
    )
    time: float | None = db.value(sql, channel)
    return time
