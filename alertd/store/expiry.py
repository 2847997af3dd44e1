"""Deletes the rows that retention no longer keeps. What a replay stored is never among them."""

from alertd.store import stories
from alertd.store.database import Database

_BATCH = 200


def expire(db: Database, before: float) -> bool:
    """Some of what is older than `before`; whether there may be more."""
    own = "SELECT id FROM recordings WHERE monitored AND created < ?1"
    owed = (
        "SELECT 1 FROM outbox o LEFT JOIN mails m ON m.id = o.mail WHERE o.alert = alerts.id"
        " AND coalesce(state, 'waiting') = 'waiting'"
    )
    with db.write():
        sql = f"SELECT id FROM stories WHERE recording IN ({own}) AND number < ?2 LIMIT {_BATCH}"
        names = db.column(sql, before, stories.number_at(before))
        for name in names:
            stories.remove(db, name)
        db.run(f"DELETE FROM alerts WHERE recording IN ({own}) AND time < ?1 AND NOT EXISTS ({owed})", before)
        replayed = "SELECT 1 FROM outbox WHERE mail = mails.id"  # its row is what keeps `--send` from sending it again
        db.run(f"DELETE FROM mails WHERE state != 'waiting' AND created < ? AND NOT EXISTS ({replayed})", before)
        db.run("DELETE FROM gaps WHERE ended < ?", before)
        unused = " AND ".join(
            f"NOT EXISTS (SELECT 1 FROM {t} WHERE recording = recordings.id)" for t in ("stories", "media", "alerts")
        )
        db.run(f"DELETE FROM recordings WHERE id IN ({own}) AND finished AND {unused}", before)
    return len(names) == _BATCH
