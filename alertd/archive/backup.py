"""Copies a state folder while the daemon runs."""

import shutil
from pathlib import Path

from alertd.delivery.clips import SAVED
from alertd.matching.subjects import TOPICS_FILE
from alertd.records.errors import UsageError
from alertd.store.database import FILE, Database


def back_up(db: Database, target: Path) -> None:
    """The store, saved clips and trained models. The copy is itself a state folder, without the captured media."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target}: exists already; name a new folder")
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    db.copy_to(target / FILE)
    if (db.state / SAVED).is_dir():
        shutil.copytree(db.state / SAVED, target / SAVED)
    for model in (*db.state.glob(TOPICS_FILE), *db.state.glob("*.json")):
        shutil.copyfile(model, target / model.name)
