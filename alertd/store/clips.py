"""The clips that readers have saved."""

from alertd.store.database import Database


def add(db: Database, name: str, profile: str, title: str, now: float) -> None:
    db.run("INSERT OR IGNORE INTO clips VALUES (?, ?, ?, ?)", name, profile, title, now)


def of_profile(db: Database, profile: str) -> list[tuple[str, str, float]]:
    """Name, title and when it was saved, newest first."""
    return db.rows("SELECT name, title, created FROM clips WHERE profile = ? ORDER BY created DESC", profile)


def remove(db: Database, name: str) -> None:
    db.run("DELETE FROM clips WHERE name = ?", name)
