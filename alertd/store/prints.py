"""Hashes of wording and sound, and the earlier stories that share them."""

from collections.abc import Collection

from alertd.store.database import Database, listing
from alertd.store.stories import number_at

_AIRINGS_PER_HASH = 20  # a jingle or a stock phrase is in thousands of stories


def add(db: Database, number: int, hashes: Collection[int]) -> None:
    db.run("INSERT OR IGNORE INTO prints SELECT value, ? FROM json_each(?)", number, listing([*hashes]))


def sharing(db: Database, hashes: Collection[int], since: float, until: float, limit: int = 5) -> list[tuple[int, int]]:
    """Story numbers and how many of the hashes each has, most first."""
    return db.rows(
        "SELECT story, count(*) FROM json_each(?1) JOIN prints ON hash = value AND story IN"
        " (SELECT story FROM prints WHERE hash = value AND story BETWEEN ?2 AND ?3 ORDER BY story DESC LIMIT ?4)"
        " GROUP BY story ORDER BY 2 DESC, 1 LIMIT ?5",
        listing([*hashes]), number_at(since), number_at(until + 1), _AIRINGS_PER_HASH, limit,
    )  # fmt: skip


def forget(db: Database, before: float) -> None:
    """Those of monitored channels, and of stories that are gone. A replayed archive keeps its own."""
    replayed = "SELECT 1 FROM stories s JOIN recordings r ON r.id = s.recording WHERE number = story AND NOT monitored"
    db.run(f"DELETE FROM prints WHERE story < ? AND NOT EXISTS ({replayed})", number_at(before))
