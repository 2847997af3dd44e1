"""When each channel was monitored, and when it should have been but was not."""

from dataclasses import dataclass

from alertd.records.units import RATE
from alertd.store import recordings
from alertd.store.database import Database


@dataclass(frozen=True)
class Gap:
    channel: str
    began: float
    ended: float | None
    reason: str


def begin_gap(db: Database, channel: str, began: float, reason: str) -> None:
    """A gap that is already open keeps its start."""
    with db.write():
        if not db.run("UPDATE gaps SET reason = ? WHERE channel = ? AND ended IS NULL", reason, channel):
            add_gap(db, Gap(channel, began, None, reason))


def end_gap(db: Database, channel: str, ended: float) -> None:
    """A server that replays what was missed leaves no gap."""
    with db.write():
        db.run("DELETE FROM gaps WHERE channel = ? AND ended IS NULL AND began > ? - 1", channel, ended)
        db.run("UPDATE gaps SET ended = ? WHERE channel = ? AND ended IS NULL", ended, channel)


def add_gap(db: Database, gap: Gap) -> None:
    db.run("INSERT INTO gaps VALUES (NULL, ?, ?, ?, ?)", gap.channel, gap.began, gap.ended, gap.reason)


def gaps(db: Database, since: float, until: float) -> list[Gap]:
    sql = (
        "SELECT channel, began, ended, reason FROM gaps WHERE began < ? AND (ended IS NULL OR ended > ?) ORDER BY began"
    )
    return [Gap(*row) for row in db.rows(sql, until, since)]


def open_gaps(db: Database) -> dict[str, Gap]:
    return {row[0]: Gap(*row) for row in db.rows("SELECT channel, began, ended, reason FROM gaps WHERE ended IS NULL")}


def seconds_monitored(db: Database, since: float, until: float) -> dict[str, float]:
    overlap = f"min(aired + position / {RATE}.0, ?2) - max(aired, ?1)"
    return dict(
        db.rows(f"SELECT channel, sum({overlap}) FROM recordings WHERE {overlap} > 0 GROUP BY channel", since, until)
    )


def backlog(db: Database) -> dict[str, float]:
    """Seconds that are recorded and not yet analysed, by channel."""
    seconds = f"sum(max(captured - position, 0)) / {RATE}.0"
    return dict(db.rows(f"SELECT channel, {seconds} FROM recordings WHERE NOT finished AND monitored GROUP BY channel"))


def capturing(db: Database) -> set[str]:
    return set(db.column("SELECT channel FROM recordings WHERE NOT finished AND capturing"))


def accounted_until(db: Database, channel: str) -> float | None:
    """The end of a stream's latest recording or gap."""
    sql = (
        f"SELECT id, captured / {RATE}.0 FROM recordings WHERE channel = ? AND kind = 'live'"
        " ORDER BY aired DESC LIMIT 1"
    )
    ends = [recordings.air_time(db, *row) for row in db.rows(sql, channel)]
    return max(filter(None, [*ends, db.value("SELECT max(ended) FROM gaps WHERE channel = ?", channel)]), default=None)
