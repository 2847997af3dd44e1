"""Keeps the configuration in force current, and the desk that goes with it."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock

from alertd.archive.status import PROBLEMS
from alertd.daemon import configuration, systemd
from alertd.daemon.configuration import Configuration, Fault, Overrides
from alertd.pipeline import subjects
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.store.database import Database

log = logging.getLogger(__name__)


class Keeper:
    """`reload` is quick, since it takes only models that are cached. `train` makes the rest, on another thread."""

    config: Configuration
    desk: Desk

    def __init__(
        self, db: Database, path: Path, overrides: Overrides, engine: Engine, clock: Callable[[], float]
    ) -> None:
        self._path, self._overrides, self._engine, self._clock = path, overrides, engine, clock
        self.reload_wanted, self._swapping = Event(), Lock()
        self._version: object = None
        self._trained: tuple[Configuration, object] | None = None
        self._load(db, None)

    def _desk(self, db: Database, config: Configuration, *, cached_only: bool) -> tuple[Desk, dict[str, Fault]]:
        matcher, judge, problems = subjects.prepare(
            db, self._engine, [*config.profiles.values()], cached_only=cached_only
        )
        faults = {
            name: Fault([problem], config.profiles[name].email, replaced=False)
            for (name, _), problem in problems.items()
        }
        return Desk(matcher, judge, config.settings.zone, self._clock, "live"), faults

    def _load(self, db: Database, previous: Configuration | None) -> None:
        config = configuration.load(db, self._path, self._overrides, previous)
        desk, faults = self._desk(db, config, cached_only=True)
        with self._swapping:
            self.config, self.desk = replace(config, faults=faults | config.faults), desk
        db.set_fact(PROBLEMS, "\n".join(self.config.problems))

    def reload(self, db: Database) -> None:
        version = configuration.fingerprint(self._path, self.config, subjects.sources(self.desk.matcher.interests))
        if self.reload_wanted.is_set() or version != self._version:
            systemd.reloading()
            self.reload_wanted.clear()
            try:
                self._load(db, self.config)
                self._version = version
            finally:
                systemd.notify("READY=1")
            for problem in self.config.problems:
                log.error("%s", problem)

    def train(self, db: Database) -> None:
        config, marks = self.config, db.fact("marks")
        if not (self._trained and self._trained[0] is config and self._trained[1] == marks):
            desk, _ = self._desk(db, config, cached_only=False)
            with self._swapping:
                self.desk = desk if config is self.config else self.desk
            self._trained = config, marks
