"""Tells someone of a trouble once, and once more when it has cleared."""

from collections.abc import Iterable
from dataclasses import dataclass

from alertd.store import outbox
from alertd.store.database import Database
from alertd.store.outbox import Mail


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


def settle(db: Database, current: Iterable[Trouble], now: float) -> list[str]:
    """Given all troubles there are, posts the notices for those that are new or over, and gives their subjects."""
    wanted = {(trouble.name, trouble.recipient): trouble for trouble in current}
    if wanted.keys() == names(db):
        return []
    notices = []
    with db.write():
        told = names(db)
        for trouble in (wanted[key] for key in wanted.keys() - told):
            db.run(
                "INSERT INTO troubles VALUES (?, ?, ?, ?)",
                trouble.name,
                trouble.recipient,
                trouble.profile,
                trouble.cleared,
            )
            notices.append(
                Mail("notice", trouble.profile, trouble.recipient, now, subject=trouble.subject, body=trouble.text)
            )
        for key in told - wanted.keys():
            for profile, cleared in db.rows(
                "DELETE FROM troubles WHERE name = ? AND recipient = ? RETURNING profile, cleared", *key
            ):
                notices.append(
                    Mail("notice", profile, key[1], now, subject=cleared, body="Nothing more needs to be done.")
                )
        for notice in notices:
            if notice.recipient:
                outbox.post(db, notice)
    return list(dict.fromkeys(notice.subject for notice in notices))
