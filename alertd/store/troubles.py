"""Tells someone of a trouble once, and once more when it has cleared."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from alertd.store import outbox
from alertd.store.database import Database
from alertd.store.outbox import Mail

_MOST_APART, _MOST_LISTED = 3, 300  # notices for one recipient at once


@dataclass(frozen=True)
class Trouble:
    name: str
    recipient: str
    subject: str
    text: str
    cleared: str  # the subject of the mail that says it is over
    profile: str = ""


def names(db: Database) -> set[tuple[str, str]]:
    """With their recipients."""
    return set(db.rows("SELECT name, recipient FROM troubles"))


def _post(db: Database, notices: list[Mail]) -> None:
    """When the network fails, every channel does, and that is one mail."""
    if len(notices) > _MOST_APART:
        text = "\n\n".join(f"{notice.subject}. {notice.body}" for notice in notices[:_MOST_LISTED])
        notices = [replace(notices[0], subject=f"{notices[0].subject}, and {len(notices) - 1} more", body=text)]
    for notice in notices:
        outbox.post(db, notice)


def settle(db: Database, current: Iterable[Trouble], now: float) -> list[str]:
    """Given all troubles there are, posts the notices for those that are new or over, and gives their subjects."""
    wanted = {(trouble.name, trouble.recipient): trouble for trouble in current}
    if wanted.keys() == names(db):
        return []
    notices: defaultdict[str, list[Mail]] = defaultdict(list)
    with db.write():
        told = names(db)
        for name, to in sorted(wanted.keys() - told):
            new = wanted[name, to]
            db.run("INSERT INTO troubles VALUES (?, ?, ?, ?)", name, to, new.profile, new.cleared)
            notices[to].append(Mail("notice", new.profile, to, now, subject=new.subject, body=new.text))
        for name, to in sorted(told - wanted.keys()):
            sql = "DELETE FROM troubles WHERE name = ? AND recipient = ? RETURNING profile, cleared"
            ((profile, cleared),) = db.rows(sql, name, to)
            notices[to].append(Mail("notice", profile, to, now, subject=cleared, body="Nothing more needs to be done."))
        for to in filter(None, notices):
            _post(db, notices[to])
    return list(dict.fromkeys(notice.subject for own in notices.values() for notice in own))
