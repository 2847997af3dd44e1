"""The outbox: alerts that are owed to someone, and the mails that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2s
from typing import Literal

from alertd.records.alerts import Alert
from alertd.store import alerts
from alertd.store.database import Database

MailKind = Literal["alert", "bundle", "catch-up", "digest", "notice", "sign-in"]
NOW, CATCH_UP = "now", "catch-up"  # schedules, besides those of digests


@dataclass(frozen=True)
class Owed:
    alert: int
    recipient: str
    schedule: str
    created: float
    profile: str
    story: str  # what alerts that can share a mail have in common


@dataclass(frozen=True)
class Mail:
    kind: MailKind
    profile: str
    recipient: str  # a mail address, or an Apprise address
    created: float
    since: float | None = None
    subject: str = ""
    body: str = ""
    token: str = ""
    id: int = 0
    light: bool = False
    attempts: int = 0
    error: str | None = None


_MAIL = "kind, profile, recipient, created, since, subject, body, token, id, light, attempts, error"


def owe(db: Database, alert: int, recipient: str, schedule: str, now: float, due: float) -> None:
    """Once only, and not at once as well as in a catch-up digest."""
    sql = "SELECT 1 FROM outbox WHERE alert = ? AND recipient = ? AND schedule IN (?, ?)"
    if schedule not in (NOW, CATCH_UP) or not db.value(sql, alert, recipient, NOW, CATCH_UP):
        db.run("INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, ?, ?, NULL)", alert, recipient, schedule, now, due)


def owed(db: Database, due_by: float) -> list[Owed]:
    rows = db.rows(
        "SELECT o.alert, recipient, schedule, created, profile, coalesce(story, recording) FROM outbox o"
        " JOIN alerts a ON a.id = o.alert WHERE mail IS NULL AND due <= ? ORDER BY time, o.alert",
        due_by,
    )
    return [Owed(*row) for row in rows]


def drop(db: Database, items: Sequence[Owed]) -> None:
    rows = [(item.alert, item.recipient, item.schedule) for item in items]
    db.many("DELETE FROM outbox WHERE alert = ? AND recipient = ? AND schedule = ?", rows)


def post(db: Database, mail: Mail, items: Sequence[Owed] = ()) -> None:
    """Makes a mail of some of what is owed."""
    identity = repr((db.secret(), db.value("SELECT max(id) FROM mails"), mail, items))
    token = blake2s(identity.encode(), digest_size=16).hexdigest()
    with db.write():
        number = db.value(
            "INSERT INTO mails (token, kind, profile, recipient, created, since, subject, body, due)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?5) RETURNING id",
            token, mail.kind, mail.profile, mail.recipient, mail.created, mail.since, mail.subject, mail.body,
        )  # fmt: skip
        rows = [(number, item.alert, item.recipient, item.schedule) for item in items]
        db.many("UPDATE outbox SET mail = ? WHERE alert = ? AND recipient = ? AND schedule = ?", rows)


def posted_since(db: Database, recipient: str, since: float, kinds: Sequence[MailKind]) -> int:
    found = db.column("SELECT kind FROM mails WHERE recipient = ? AND created > ?", recipient, since)
    return sum(kind in kinds for kind in found)


def waiting(db: Database, due_by: float, *, by_mail: bool, limit: int = 50) -> list[Mail]:
    sql = (
        f"SELECT {_MAIL} FROM mails WHERE state = 'waiting' AND due <= ? AND (recipient LIKE '%://%') != ?"
        " ORDER BY due, id LIMIT ?"
    )
    return [Mail(*row) for row in db.rows(sql, due_by, by_mail, limit)]


def contents(db: Database, mail: int) -> list[Alert]:
    sql = "SELECT id, a.alert FROM outbox o JOIN alerts a ON a.id = o.alert WHERE mail = ? ORDER BY time, id"
    return [alerts.from_row(row) for row in db.rows(sql, mail)]


def message(db: Database, mail: int) -> bytes | None:
    composed: bytes | None = db.value("SELECT message FROM mails WHERE id = ?", mail)
    return composed


def keep_message(db: Database, mail: int, composed: bytes) -> None:
    db.run("UPDATE mails SET message = ? WHERE id = ?", composed, mail)


def lighten(db: Database, mail: int) -> None:
    db.run("UPDATE mails SET message = NULL, light = 1 WHERE id = ?", mail)


def sent(db: Database, mail: int, now: float) -> None:
    db.run("UPDATE mails SET state = 'sent', message = NULL, due = ?, error = NULL WHERE id = ?", now, mail)


def failed(db: Database, mail: int, error: str, due: float, *, final: bool) -> None:
    state = "failed" if final else "waiting"
    db.run(
        "UPDATE mails SET state = ?, attempts = attempts + 1, due = ?, error = ? WHERE id = ?", state, due, error, mail
    )


def tally(db: Database) -> dict[str, int]:
    """Mails by state, and as "held" the alerts that are in none yet."""
    states = dict(db.rows("SELECT state, count(*) FROM mails GROUP BY state"))
    return {
        "held": db.value("SELECT count(*) FROM outbox WHERE mail IS NULL"),
        "waiting": 0,
        "sent": 0,
        "failed": 0,
        **states,
    }


def failures(db: Database, since: float) -> list[Mail]:
    """Given up on, and not since made good by a mail that reached the same recipient."""
    later = "SELECT 1 FROM mails n WHERE n.recipient = m.recipient AND n.created > m.created AND n.state = 'sent'"
    sql = f"SELECT {_MAIL} FROM mails m WHERE state = 'failed' AND due > ? AND NOT EXISTS ({later}) ORDER BY id"
    return [Mail(*row) for row in db.rows(sql, since)]


def digest_ends(db: Database) -> dict[tuple[str, str, str], float]:
    return {row[:3]: row[3] for row in db.rows("SELECT profile, recipient, schedule, until FROM digests")}


def end_digest(db: Database, key: tuple[str, str, str], until: float) -> None:
    db.run("INSERT OR REPLACE INTO digests VALUES (?, ?, ?, ?)", *key, until)


def pause(db: Database, profile: str, recipient: str, until: float) -> None:
    db.run("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?)", profile, recipient, until)


def paused(db: Database, now: float) -> dict[tuple[str, str], float]:
    """Until when, by profile and recipient."""
    return {row[:2]: row[2] for row in db.rows("SELECT profile, recipient, until FROM pauses WHERE until > ?", now)}
