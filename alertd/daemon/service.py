"""`alertd run`: wires capture, analysis, mail and housekeeping together."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import Event

import httpx
from apscheduler.schedulers.background import BackgroundScheduler
from filelock import FileLock, Timeout

from alertd.archive import retention, status
from alertd.config.settings import Channel
from alertd.daemon import configuration, metrics, systemd, watch
from alertd.daemon.channels import Channels
from alertd.daemon.configuration import Overrides
from alertd.daemon.keeper import Keeper
from alertd.daemon.loops import Loop, Round
from alertd.delivery import courier, sorter
from alertd.delivery.compose import Composer
from alertd.ingest import pieces
from alertd.media import ffmpeg
from alertd.pipeline.engine import Engine
from alertd.pipeline.live import Analyst
from alertd.records.errors import AlertdError, UsageError
from alertd.records.units import DAY
from alertd.store import outbox, troubles
from alertd.store.database import STORAGE_ERRORS, Database
from alertd.web.server import Server
from alertd.web.site import Site

log = logging.getLogger(__name__)
_NOTICES_PER_HOUR = 20


class Service:
    def __init__(self, path: Path, overrides: Overrides, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self.state = configuration.state_folder(path, overrides)
        self._models_ready, self._exit, self._crowded_until = Event(), ExitStack(), 0.0
        with Database(self.state) as db:
            try:
                self._exit.enter_context(FileLock(self.state / "daemon.lock", timeout=0, thread_local=False))
            except Timeout:
                raise UsageError(f"{self.state}: another alertd is running on this state folder") from None
            config = configuration.load(db, path, overrides)
            ffmpeg.use(config.settings.ffmpeg)
            self._engine = self._exit.enter_context(Engine(config.settings, spread=True))
            self.keeper = Keeper(db, path, overrides, self._engine, clock)
            pieces.close_all(db, clock())
        self._channels = Channels(self._engine, lambda: self.keeper.desk, self._report, clock)
        self._loops = [
            Loop("analysis", self.state, self._analysis, 0),
            Loop("mail", self.state, self._mail, 1),
            Loop(
                "notifications", self.state, lambda db: lambda: courier.send_notifications(self._composer(db), clock), 2
            ),
        ]
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})

    def start(self) -> None:
        site = Site(
            self.state,
            lambda: self.config.settings,
            lambda: self.config.profiles,
            self._engine,
            self._clock,
            self.is_healthy,
        )
        for listener in (Server(site), metrics.serving(site)):
            try:
                self._exit.enter_context(listener)
            except UsageError as error:  # monitoring matters more than its pages
                log.error("%s", error)
        jobs = {
            self._reconcile: 2,
            self.keeper.reload: 2,
            self._train: 2,
            self._watch: 5,
            self._retain: 60,
            self._heartbeat: 60,
        }
        for job, seconds in jobs.items():
            self._scheduler.add_job(
                self._run_job, "interval", [job], seconds=seconds, next_run_time=datetime.now(UTC), name=job.__name__
            )
        self._scheduler.add_job(self._feed_watchdog, "interval", seconds=systemd.watchdog_interval())
        for loop in self._loops:
            loop.start()
        self._scheduler.start()
        systemd.notify("READY=1")
        log.info("Watching %d channels for %d profiles", len(self.config.settings.channels), len(self.config.profiles))

    def stop(self) -> None:
        """Within some five seconds. What is left undone is in the store, and goes on at the next start."""
        systemd.notify("STOPPING=1")
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)
        for loop in self._loops:
            loop.stop()
        deadline = time.monotonic() + 4
        for thread in (*self._channels.stop(), *self._loops):
            if thread.is_alive():
                thread.join(max(0.0, deadline - time.monotonic()))
        self._exit.close()
        self._run_job(lambda db: db.set_fact(status.ALIVE, 0))

    def is_healthy(self) -> bool:
        return all(loop.healthy for loop in self._loops)

    def _feed_watchdog(self) -> None:
        if self.is_healthy():
            systemd.notify("WATCHDOG=1")

    def _run_job(self, job: Callable[[Database], None]) -> None:
        try:
            with Database(self.state) as db:
                job(db)
        except (AlertdError, *STORAGE_ERRORS) as error:
            log.error("%s", error)

    @property
    def config(self) -> configuration.Configuration:
        return self.keeper.config

    def _train(self, db: Database) -> None:
        """Also fetches the models, which at the first start can take minutes. Capture does not wait for that."""
        if not self._models_ready.is_set():
            speech = any(not channel.feed for channel in self.config.settings.channels)
            self._engine.warm_up(speech=speech, meaning=True, fetch=True)
        try:
            self.keeper.train(db)
        finally:  # at the start analysis waits for this, since an interest without its model would miss stories
            self._models_ready.set()

    def _reconcile(self, db: Database) -> None:
        self._channels.reconcile(db, self.config.settings)

    def _channel(self, name: str) -> Channel | None:
        return next((channel for channel in self.config.settings.channels if channel.name == name), None)

    def _analysis(self, db: Database) -> Round:
        analyst = Analyst(db, self._engine, lambda: self.keeper.desk, self._channel, partial(self._report, db))
        return lambda: analyst.step() if self._models_ready.wait(1) else None

    def _composer(self, db: Database) -> Composer:
        return Composer(db, self.config.settings, self.config.profiles)

    def _mail(self, db: Database) -> Round:
        def work() -> None:
            sorter.sort(db, self.config.profiles, self.config.settings.zone, self._clock(), digests=False)
            courier.send_mail(self._composer(db), self._clock)

        return work

    def _report(self, db: Database, subject: str, text: str) -> None:
        log.error("%s: %s", subject, " ".join(text.split()))
        operator, now = self.config.settings.operator, self._clock()
        if operator and outbox.posted_since(db, operator, now - 3600, ("notice",)) < _NOTICES_PER_HOUR:
            outbox.post(db, outbox.Mail("notice", "", operator, now, subject=subject, body=text))

    def _watch(self, db: Database) -> None:
        config, now = self.config, self._clock()
        if not config.settings_fault and retention.make_room(db, config.settings.keep.free):
            self._crowded_until = now + DAY
        db.set_fact(status.ALIVE, now)
        sorter.sort(db, config.profiles, config.settings.zone, now, digests=True)
        report = status.gather(db, config.settings, now)
        found = watch.troubles(
            report, config, troubles.names(db), outbox.paused(db, now), now, crowded=now < self._crowded_until
        )
        for subject in troubles.settle(db, found, now):
            log.warning("%s", subject)

    def _retain(self, db: Database) -> None:
        if not self.config.settings_fault:
            retention.apply(db, self.config.settings.keep, self._clock())

    def _heartbeat(self, db: Database) -> None:
        address = self.config.settings.heartbeat
        if address and self.is_healthy() and not any(loop.error for loop in self._loops[:2]):
            try:
                httpx.get(address, timeout=10, follow_redirects=True).raise_for_status()
            except httpx.HTTPError as error:
                log.warning("The heartbeat address did not answer: %s", type(error).__name__)
