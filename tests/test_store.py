import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from alertd.archive.backup import back_up
from alertd.archive.search import Search
from alertd.records.errors import UsageError
from alertd.store import alerts, database, recordings, stories
from alertd.store.database import Database, unpack
from alertd.store.stories import Scope
from alertd.stories.tracker import Tracker
from tests.builders import ROOT, Office, profile


def test_a_store_of_format_1_opens_whole(tmp_path):
    shutil.copytree(ROOT / "tests/stores/format-1", tmp_path / "state")
    with Database(tmp_path / "state") as db:
        found = [stories.by_number(db, number) for number in stories.numbers(db)]
        assert [story.title for story in found if story.kind == "story"][-1] == "NOBEL PRIZE FOR SEAWEED BATTERY"
        assert all(story.content.words for story in found)
        assert "Our university" in [alert.match.interest for alert, _ in alerts.page(db, "newsroom", None, 9)]
        assert len(list(Search.of(db, "seaweed", Scope()).results())) == 1
        (number,) = db.column("SELECT id FROM recordings WHERE NOT finished")
        assert unpack(recordings.tracker_state(db, number), Tracker).open_segment().content.words


def test_a_newer_format_is_refused_untouched(db):
    db.run("PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)")
    before = (db.state / database.FILE).stat().st_mtime_ns
    with pytest.raises(UsageError, match="newer alertd"):
        Database(db.state)
    assert (db.state / database.FILE).stat().st_mtime_ns == before


def test_a_migration_takes_a_backup_and_is_all_or_nothing(db, monkeypatch):
    db.set_fact("kept", 1)
    released = list(database.MIGRATIONS)
    monkeypatch.setattr(database, "MIGRATIONS", [*released, "DELETE FROM facts; nonsense"])
    with pytest.raises(UsageError):
        Database(db.state)
    monkeypatch.setattr(database, "MIGRATIONS", [*released, "UPDATE facts SET value = 2"])
    with Database(db.state) as migrated:
        assert migrated.fact("kept") == 2
    backup = apsw.Connection(str(db.state / f"{database.FILE}.format-{len(released)}"))
    assert backup.execute("SELECT value FROM facts").fetchall() == [(1,)]


def test_writers_that_read_first_never_find_it_locked(db):
    def count(_):
        with Database(db.state) as own:
            for _ in range(25):
                with own.write():
                    own.set_fact("count", (own.fact("count") or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert db.fact("count") == 100


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is refused")
def test_root_is_refused_beside_the_service(tmp_path):
    os.chown(tmp_path, 65_534, -1)
    with pytest.raises(UsageError, match="Run: sudo -u nobody"):
        Database(tmp_path)
    assert not [*tmp_path.iterdir()]


def test_a_backup_is_a_state_folder_even_while_another_writes(db, tmp_path):
    Office(db, profile({"mentions": "Baku"})).air("Rain in Baku")
    with db.write(), Database(db.state) as other:
        db.run("DELETE FROM alerts")
        back_up(other, tmp_path / "copy")
    with Database(tmp_path / "copy", create=False) as copy:
        assert copy.value("SELECT count(*) FROM alerts") == 1
    with pytest.raises(UsageError, match="exists already"):
        back_up(db, tmp_path / "copy")
