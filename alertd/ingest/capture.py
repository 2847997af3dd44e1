"""Records one stream, reconnecting for as long as it is wanted.

Its health is the progress of its media, nothing else.
"""

import logging
import os
import random
import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import numpy as np

from alertd.config.settings import Channel
from alertd.ingest import pieces
from alertd.ingest.airtime import AirClock
from alertd.ingest.spool import Spool
from alertd.media import streams
from alertd.media.ffmpeg import Process, redact
from alertd.media.probe import Tracks, probe
from alertd.records.errors import AlertdError, InputError
from alertd.records.stories import Recording
from alertd.records.units import SAMPLE_BYTES, to_seconds
from alertd.store import coverage, recordings
from alertd.store.database import STORAGE_ERRORS, Database
from alertd.text.normalise import fold

log = logging.getLogger(__name__)
STALL = 20.0  # seconds without media; HLS may pause for a segment's length
SILENCE = 120.0
RESERVE = 100_000_000  # bytes left to the store, so that alerts and warnings still go out
_LONGEST_WAIT, _BOOKKEEPING, _RUNAWAY = 20.0, 5.0, 600.0
_BURST = 32_000  # bytes in one read, which show that more are on their way
_QUIET = 50  # of 32,767


def media_folder(channel: str) -> str:
    return "media/" + ("-".join(re.findall("[a-z0-9]+", fold(channel)))[:40] or "channel")


def examine(channel: Channel) -> tuple[str, dict[str, object], Tracks]:
    """The stream's real address, the options to open it with, and the tracks to take."""
    url, hls = streams.resolve(channel.url or "", channel.ca_file)
    options = streams.options(url, hls=hls)
    tracks = probe(url, options, channel.preference, streams.environment(channel.ca_file))
    if not (tracks.audio or tracks.video):
        raise InputError("holds only subtitles")
    return url, options, tracks


class _Connection:
    """Keeps the books of one recording."""

    def __init__(self, db: Database, recording: Recording, clock: Callable[[], float], *, has_sound: bool) -> None:
        self._db, self._recording, self._clock, self._has_sound = db, recording, clock, has_sound
        self._spool, self._air = Spool(db.state / recording.path), AirClock()
        self._began = self._booked = time.monotonic()
        self.size, self._last_loud = 0, 0.0
        self._next_piece: Path | None = None
        self._monitoring: bool | None = None  # until sound or a long silence tells

    @property
    def position(self) -> float:
        return to_seconds(self.size // SAMPLE_BYTES)

    def take(self, data: bytes) -> None:
        self._spool.write(self.size, data)
        self.size += len(data)
        aligned = data[self.size % 2 != len(data) % 2 :]
        if not self._has_sound or np.frombuffer(aligned, "<i2", len(aligned) // 2).max(initial=0) > _QUIET:
            self._last_loud = self.position
        if anchor := self._air.observe(self._clock(), self.position):
            recordings.anchor(self._db, self._recording.id, *anchor)
        if self.position > 1.1 * (time.monotonic() - self._began) + _RUNAWAY:
            raise InputError("its timestamps jumped")

    def keep_books(self) -> None:
        db, number, channel = self._db, self._recording.id, self._recording.channel
        if not self._next_piece or self._next_piece.exists():
            self._next_piece = pieces.register(db, self._recording, self._clock())
        if time.monotonic() - self._booked < _BOOKKEEPING:
            return
        self._booked, sounding = time.monotonic(), self.position - self._last_loud < SILENCE
        if shutil.disk_usage(db.state).free < RESERVE:
            raise InputError("the disk is full")
        recordings.note_captured(db, number, self.size // SAMPLE_BYTES, capturing=True)
        if self._monitoring is not False and not sounding:
            fell_silent = recordings.air_time(db, number, self._last_loud) or 0
            coverage.begin_gap(db, channel, fell_silent, "the stream is silent")
            self._monitoring = False
        elif self._last_loud and sounding and not self._monitoring:
            resumed = 0 if self.position < SILENCE else self._last_loud - _BOOKKEEPING
            coverage.end_gap(db, channel, recordings.air_time(db, number, resumed) or 0)
            self._monitoring = True


class Capture(Thread):
    def __init__(self, channel: Channel, state: Path, clock: Callable[[], float] = time.time) -> None:
        super().__init__(name=f"capture {channel.name}", daemon=True)
        self.channel, self._state, self._clock = channel, state, clock
        self._stopping = Event()
        self._unclosed: Recording | None = None
        self._has_recorded = False

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        wait, told = 0.5, ""
        # Hundreds of captures cannot each wait for the disk. After a power cut, their books are made up from the files.
        with Database(self._state, durable=False) as db:
            while not self._stopping.is_set():
                began = time.monotonic()
                try:
                    self._close(db)
                    self._record(db)
                except (AlertdError, *STORAGE_ERRORS) as error:
                    reason = redact(getattr(error, "strerror", None) or str(error))
                    wait, told = (0.5, "") if time.monotonic() - began > 45 else (min(2 * wait, _LONGEST_WAIT), told)
                    if reason != told:
                        log.warning("%s: %s; reconnecting", self.channel.name, told := reason)
                    with suppress(*STORAGE_ERRORS):  # tried again on the next round
                        self._close(db)
                        since = coverage.accounted_until(db, self.channel.name) if self._has_recorded else None
                        coverage.begin_gap(db, self.channel.name, since or self._clock(), reason)
                    self._stopping.wait(wait * random.uniform(0.7, 1.3))
            self._close(db)

    def _close(self, db: Database) -> None:
        if self._unclosed:
            pieces.close(db, self._unclosed, self._clock())
            self._unclosed = None

    def _record(self, db: Database) -> None:
        """Returns only when asked to stop."""
        if shutil.disk_usage(db.state).free < RESERVE:
            raise InputError("the disk is full")
        channel, (url, options, tracks) = self.channel, examine(self.channel)
        if self._stopping.is_set():
            return
        name = time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime(self._clock())) + secrets.token_hex(3)
        path = f"{media_folder(channel.name)}/{name}"
        recording = Recording(
            path, "live", channel.name, channel.name, path, channel.language, self._clock(), monitored=True
        )
        self._unclosed = recording = recordings.add(db, recording, self._clock(), capturing=True)
        (db.state / path).mkdir(parents=True)
        connection = _Connection(db, recording, self._clock, has_sound=bool(tracks.audio))
        command, environment = streams.recorder(url, options, tracks), streams.environment(channel.ca_file)
        with Process(command, folder=db.state / path, environment=environment, lasting=True) as process:
            log.info("%s: recording", channel.name)
            self._pump(process, connection)

    def _pump(self, process: Process, connection: _Connection) -> None:
        pipe, heard, burst = process.output.fileno(), time.monotonic(), False
        os.set_blocking(pipe, False)
        while True:
            stopping, burst = self._stopping.wait(0.01 if burst else 0.5), False  # batches spare the processor
            with suppress(BlockingIOError):
                if not (data := os.read(pipe, 1 << 16)):
                    ended = process.wait(2) == 0 and not process.lines
                    raise InputError("the stream ended" if ended else process.complaint)
                connection.take(data)
                heard, burst, self._has_recorded = time.monotonic(), len(data) >= _BURST, True
            connection.keep_books()
            if stopping:
                return
            if time.monotonic() - heard > STALL:
                raise InputError("the stream has stalled" + (f" after: {process.complaint}" if process.lines else ""))
