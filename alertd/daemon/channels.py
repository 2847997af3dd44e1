"""Starts and stops each channel's thread, so that what runs is what the settings and the schedule ask for now."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from alertd.config.settings import Channel, Settings
from alertd.daemon.loops import Loop, Round
from alertd.ingest import schedule
from alertd.ingest.capture import Capture
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.pipeline.intake import Feed, Folder
from alertd.records.errors import InputError
from alertd.store import coverage
from alertd.store.database import Database

_FOLDER_POLL = 3.0


@dataclass
class Channels:
    engine: Engine
    desk: Callable[[], Desk]
    report: Callable[[Database, str, str], None]
    clock: Callable[[], float]
    _running: dict[str, tuple[Channel, Capture | Loop]] = field(default_factory=dict)
    _ending: dict[str, Capture | Loop] = field(default_factory=dict)

    def reconcile(self, db: Database, settings: Settings) -> None:
        """A channel whose settings are unchanged is left alone."""
        now = self.clock()
        wanted = {c.name: c for c in settings.channels if schedule.should_record(c, settings.zone, now)}
        for name, (channel, thread) in list(self._running.items()):
            if wanted.get(name) != channel or not thread.is_alive():
                thread.stop()
                self._ending[name] = self._running.pop(name)[1]
        self._ending = {name: thread for name, thread in self._ending.items() if thread.is_alive()}
        for name in coverage.open_gaps(db).keys() - wanted.keys() - self._ending.keys():
            coverage.end_gap(db, name, now)
        for name in wanted.keys() - self._running.keys() - self._ending.keys():
            self._running[name] = wanted[name], self._start(db, wanted[name], settings)

    def _start(self, db: Database, channel: Channel, settings: Settings) -> Capture | Loop:
        thread: Capture | Loop
        if channel.url:
            self._note_absence(db, channel, settings)
            thread = Capture(channel, db.state, self.clock)
        else:
            source = Folder(channel, settings.zone) if channel.folder else Feed(channel, self.engine, self.desk)
            thread = Loop(
                channel.name,
                db.state,
                partial(self._polling, source),
                _FOLDER_POLL if channel.folder else channel.every,
            )
        thread.start()
        return thread

    def _note_absence(self, db: Database, channel: Channel, settings: Settings) -> None:
        """What should have been recorded while the daemon was away is a gap. The last lasts until sound arrives."""
        now, since = self.clock(), coverage.accounted_until(db, channel.name)
        if since and channel.name not in coverage.open_gaps(db):
            for began, ended in schedule.windows(channel, settings.zone, since, now):
                if ended >= now - 1 or ended - began > 5:
                    coverage.add_gap(
                        db,
                        coverage.Gap(
                            channel.name, began, ended if ended < now - 1 else None, "alertd was not recording"
                        ),
                    )

    def _polling(self, source: Folder | Feed, db: Database) -> Round:
        def poll() -> None:
            name = source.channel.name
            try:
                source.poll(db, self.clock(), partial(self.report, db))
            except InputError as error:
                coverage.begin_gap(db, name, self.clock(), str(error))
                raise
            if name in coverage.open_gaps(db):
                coverage.end_gap(db, name, self.clock())

        return poll

    def stop(self) -> list[Capture | Loop]:
        threads = [thread for _, thread in self._running.values()]
        for thread in threads:
            thread.stop()
        return [*threads, *self._ending.values()]
