"""Alerts, and readers' marks on them."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from alertd.records.alerts import Alert
from alertd.records.stories import Content
from alertd.records.units import DAY
from alertd.store.database import Database, pack, unpack


def from_row(row: Any) -> Alert:
    return replace(unpack(row[1], Alert), id=row[0])


def _select(db: Database, condition: str, *values: object) -> list[Alert]:
    return [from_row(row) for row in db.rows(f"SELECT id, alert FROM alerts WHERE {condition}", *values)]


def get(db: Database, number: int) -> Alert | None:
    return next(iter(_select(db, "id = ?", number)), None)


def save(db: Database, alert: Alert, now: float) -> Alert:
    """Takes the place of the alert with its id or, failing that, with its story and interest."""
    match, time = alert.match, now if alert.aired is None else alert.aired
    sql = "SELECT id FROM alerts WHERE story = ? AND profile = ? AND interest = ?"
    number = db.value(
        "INSERT INTO alerts (id, profile, interest, recording, at, story, time, held_back, alert)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE"
        " SET at = ?5, story = ?6, time = iif(?10, ?7, time), held_back = ?8, alert = ?9 RETURNING id",
        alert.id or db.value(sql, alert.story, match.profile, match.interest),
        match.profile, match.interest, alert.recording, alert.at, alert.story, time, match.held_back, pack(alert),
        alert.aired is not None,
    )  # fmt: skip
    return replace(alert, id=number)


def awaiting_story(db: Database, recording: int) -> list[Alert]:
    return _select(db, "recording = ? AND story IS NULL ORDER BY at", recording)


def was_told(
    db: Database, profile: str, interest: str, original: str, besides: str, time: float, *, sent: bool
) -> bool:
    """Whether another airing of a story alerted within a day of `time`; if `sent`, by more than a preview."""
    sql = (
        "SELECT 1 FROM alerts a WHERE story IN (SELECT id FROM stories WHERE id = ?1 OR repeat_of = ?1)"
        " AND story != ?2 AND profile = ?3 AND interest = ?4 AND held_back IS NULL AND abs(time - ?5) < ?6"
        " AND (NOT ?7 OR EXISTS (SELECT 1 FROM outbox WHERE alert = a.id))"
    )
    return bool(db.value(sql, original, besides, profile, interest, time, DAY, sent))


def of_profile(db: Database, profile: str, since: float, until: float) -> list[Alert]:
    """Those known to have aired in a period, newest first."""
    found = _select(db, "profile = ? AND time >= ? AND time < ? ORDER BY time DESC, id DESC", profile, since, until)
    return [alert for alert in found if alert.aired is not None]


def page(db: Database, profile: str, before: int | None, limit: int) -> list[tuple[Alert, bool | None]]:
    """Newest first, from the one after `before`, each with its reader's mark."""
    rows = db.rows(
        "SELECT id, alert, relevant FROM alerts WHERE profile = ?1 AND"
        " (time, id) < (coalesce((SELECT time FROM alerts WHERE id = ?2), 1e18), ?2)"
        " ORDER BY time DESC, id DESC LIMIT ?3",
        profile, before or 0, limit,
    )  # fmt: skip
    return [(from_row(row), None if row[2] is None else bool(row[2])) for row in rows]


def of_story(db: Database, story: str, profile: str) -> list[Alert]:
    return _select(db, "story = ? AND profile = ?", story, profile)


def mark(db: Database, alert: Alert, content: Content, *, relevant: bool) -> None:
    with db.write():
        db.run("UPDATE alerts SET relevant = ? WHERE id = ?", relevant, alert.id)
        values = alert.match.profile, alert.match.interest, alert.story or f"alert {alert.id}", relevant, pack(content)
        db.run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", *values)
        db.set_fact("marks", (db.fact("marks") or 0) + 1)


def marks(db: Database) -> dict[tuple[str, str], list[tuple[Content, bool]]]:
    """By profile and interest."""
    found = defaultdict(list)
    for profile, interest, relevant, blob in db.rows("SELECT profile, interest, relevant, content FROM marks"):
        found[profile, interest].append((unpack(blob, Content), bool(relevant)))
    return dict(found)


def recent(db: Database, profile: str, interest: str, since: float, limit: int = 200) -> list[Alert]:
    return _select(
        db, "profile = ? AND time > ? AND interest = ? ORDER BY time DESC LIMIT ?", profile, since, interest, limit
    )
