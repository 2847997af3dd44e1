"""Opens the store, brings its format up to date, and runs transactions."""

import os
import pwd
import shlex
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import apsw
import msgspec

from alertd.records.errors import UsageError

FILE = "alertd.sqlite3"
#: The script at index n takes the store from format n to n + 1. A released script never changes.
MIGRATIONS: list[str] = [files(__package__).joinpath("schema.sql").read_text("utf-8")]
_APPLICATION = 0x616C7264  # "alrd"


def pack(record: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(record), 1)


def unpack[T](blob: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(blob), type=kind)


def refuse_root(state: Path) -> None:
    """Files made by root would be beyond the service's reach."""
    if os.geteuid() == 0 and state.exists() and (owner := state.stat().st_uid) != 0:
        user = next((entry.pw_name for entry in pwd.getpwall() if entry.pw_uid == owner), f"#{owner}")
        raise UsageError(f"{state} belongs to {user}, not root. Run: {shlex.join(['sudo', '-u', user, *sys.argv])}")


class Database:
    """A connection, for one thread at a time."""

    def __init__(self, state: Path, *, create: bool = True, durable: bool = True) -> None:
        """Unless it is `durable`, a power cut may undo its commits since the last one that was."""
        self.state, path = state, state / FILE
        try:
            refuse_root(state)
            if not create and not path.exists():
                raise UsageError(
                    f"{state}: no archive here; name yours with --state or --config, or run `alertd replay`"
                )
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():  # closing a second handle on an open store would drop its locks
                path.touch(mode=0o600)
            self._connection = apsw.Connection(str(path))
            self._connection.set_busy_timeout(60_000)
            self._migrate()
            self.run("PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16000000")
            self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        except (OSError, apsw.Error) as error:
            raise UsageError(f"{path}: cannot open the store: {getattr(error, 'strerror', None) or error}") from error

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise UsageError(
                f"{self.state} has format {version}, from a newer alertd; this one reads up to {len(MIGRATIONS)}"
            )
        if version == len(MIGRATIONS):
            return
        self.run("PRAGMA journal_mode = WAL")
        if version:
            self.copy_to(self.state / f"{FILE}.format-{version}")
        with self.write():
            for script in MIGRATIONS[self.value("PRAGMA user_version") :]:
                self.run(script)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}; PRAGMA application_id = {_APPLICATION}")

    def copy_to(self, target: Path) -> None:
        """One consistent snapshot, while others go on writing."""
        partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
        partial.touch(mode=0o600)
        try:
            self.run("VACUUM INTO ?", str(partial))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction that has the write lock from its start. Within another, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.run("ROLLBACK")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def run(self, sql: str, *values: Any) -> int:
        """The number of rows changed."""
        self.rows(sql, *values)
        return self._connection.changes()

    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self._connection.executemany(sql, rows).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: str | bytes | float) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def secret(self, *, renew: bool = False) -> str:
        """This store's own key, for links and Message-IDs."""
        if renew or not self.fact("secret"):
            self.run(
                f"INSERT OR {'REPLACE' if renew else 'IGNORE'} INTO facts VALUES ('secret', ?)", os.urandom(32).hex()
            )
        return str(self.fact("secret"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()


def listing(values: object) -> str:
    """For `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(values).decode()


#: What a full or failing disk, or a store that stays locked, raises.
STORAGE_ERRORS = (OSError, apsw.FullError, apsw.IOError, apsw.BusyError, apsw.CantOpenError, apsw.ReadOnlyError)
