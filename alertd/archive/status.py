"""How things stand, from the store alone, so that any process can tell."""

import shutil
from dataclasses import dataclass

from alertd.config.settings import Channel, Settings
from alertd.delivery.courier import OUTAGE, shown
from alertd.ingest import schedule
from alertd.records.units import DAY
from alertd.store import coverage, outbox
from alertd.store.coverage import Gap
from alertd.store.database import Database

ALIVE, PROBLEMS = "alive", "problems"  # facts that the daemon keeps current


@dataclass(frozen=True)
class ChannelStatus:
    name: str
    state: str  # recording, watching, polling, off schedule, connecting, down or stopped
    backlog: float  # seconds
    down_since: float | None
    reason: str | None


@dataclass(frozen=True)
class Status:
    running: bool
    channels: list[ChannelStatus]
    gaps: list[Gap]  # of the last day
    outbox: dict[str, int]
    mail_error: str | None
    undeliverable: list[str]
    disk_free: int
    problems: list[str]  # in settings and profiles


def undeliverable(db: Database, since: float) -> list[str]:
    return list(dict.fromkeys(f"{shown(mail.recipient)}: {mail.error}" for mail in outbox.failures(db, since)))


def gather(db: Database, settings: Settings, now: float) -> Status:
    running, backlog = now - (db.fact(ALIVE) or 0) < 60, coverage.backlog(db)
    down, capturing = coverage.open_gaps(db), coverage.capturing(db)

    def state(channel: Channel) -> str:
        if not running or channel.name in down:
            return "down" if running else "stopped"
        if not channel.url:
            return "watching" if channel.folder else "polling"
        return (
            "recording"
            if channel.name in capturing
            else "connecting"
            if schedule.is_on(channel, settings.zone, now)
            else "off schedule"
        )

    channels = [
        ChannelStatus(
            c.name,
            state(c),
            round(backlog.get(c.name, 0.0), 1),
            gap.began if gap else None,
            gap.reason if gap else None,
        )
        for c in settings.channels
        for gap in [down.get(c.name)]
    ]
    return Status(
        running, channels, coverage.gaps(db, now - DAY, now + 1), outbox.tally(db), db.fact(OUTAGE) or None,
        undeliverable(db, now - 7 * DAY), shutil.disk_usage(db.state).free, (db.fact(PROBLEMS) or "").splitlines(),
    )  # fmt: skip
