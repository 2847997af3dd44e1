"""The daemon's analysis: follows every unfinished recording, live ones first and each in its turn."""

import logging
import time
import wave
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from alertd.archive.retention import SET_ASIDE
from alertd.config.settings import Channel
from alertd.ingest import live
from alertd.ingest.blocks import FileSource
from alertd.ingest.spool import Spool
from alertd.media.probe import Preference
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import Engine
from alertd.pipeline.follower import Follower
from alertd.records.errors import InputError
from alertd.records.evidence import Block, Evidence
from alertd.records.stories import Recording
from alertd.records.units import RATE, SAMPLE_BYTES, clock, to_samples
from alertd.store import coverage, recordings
from alertd.store.database import STORAGE_ERRORS, Database

log = logging.getLogger(__name__)
_TRIES = 3
_PATIENCE = 0.4  # seconds between two looks for new recordings, or for a recording's next block
_IDLE = 2.0  # seconds between two looks while nothing is being recorded
_FRESH = to_samples(60)  # a recording further behind than this is backlog


@dataclass
class _Lane:
    follower: Follower
    blocks: Iterator[Block | None]
    source: FileSource | None = None
    jobs: deque[tuple[Block, Future[Evidence]]] = field(default_factory=deque)
    drawn_all: bool = False
    problem: str | None = None
    served: float = 0.0
    rests_until: float = 0.0  # after it has had no block to give


@dataclass
class Analyst:
    db: Database
    engine: Engine
    desk: Callable[[], Desk]  # the current one: profiles change
    channel: Callable[[str], Channel | None]
    report: Callable[[str, str], None]  # tells the operator: subject and text
    _lanes: dict[int, _Lane] = field(default_factory=dict)
    _behind: dict[int, int] = field(default_factory=dict)  # samples, by recording
    _surveyed: float = 0.0

    def step(self) -> None:
        """Commits what is done, starts what can be started, and waits a little for more."""
        if time.monotonic() - self._surveyed >= _PATIENCE:
            self._open_lanes()
        for number, lane in list(self._lanes.items()):
            try:
                self._commit(lane)
            except BaseException:
                self._lanes.pop(number, None)  # its tracker may be ahead of the store
                raise
        self._start_jobs()
        running = [job for lane in self._lanes.values() for _, job in lane.jobs if not job.done()]
        if running:
            wait(running, _PATIENCE, FIRST_COMPLETED)
        elif not any(lane.jobs or lane.drawn_all for lane in self._lanes.values()):
            time.sleep(_PATIENCE if self._lanes else _IDLE)

    def _open_lanes(self) -> None:
        """A channel's files go one at a time.

        A new connection lets the last one end, since it may repeat its last words.
        """
        waiting: set[str] = set()
        unfinished, self._surveyed = recordings.unfinished(self.db), time.monotonic()
        self._behind = recordings.backlogs(self.db)
        for recording in (recording for recording in unfinished if recording.path):
            if recording.id not in self._lanes and recording.channel not in waiting:
                self._lanes[recording.id] = self._open(recording)
            if recording.kind != "live" or self._behind.get(recording.id, 0) < _FRESH:
                waiting.add(recording.channel)

    def _open(self, recording: Recording) -> _Lane:
        follower, channel = Follower(self.db, recording), self.channel(recording.channel)
        if recording.kind == "live":
            return _Lane(follower, live.blocks(self.db, recording, follower.position))
        try:
            source = FileSource(Path(recording.path), channel.preference if channel else Preference(), trusted=False)
        except InputError as error:
            return _Lane(follower, iter(()), problem=str(error))
        recordings.note_captured(self.db, recording.id, to_samples(source.duration or 0), capturing=False)
        return _Lane(follower, source.blocks(follower.position), source)

    def _submit(self, lane: _Lane, block: Block) -> Future[Evidence]:
        recording = lane.follower.recording
        channel = self.channel(recording.channel)
        captions = channel.captions if channel else "beside"
        return self.engine.analyse(block, recording.language, self.desk().matcher.names, captions)

    def _start_jobs(self) -> None:
        def urgency(lane: _Lane) -> tuple[bool, bool, float]:
            recording = lane.follower.recording
            return recording.kind != "live", self._behind.get(recording.id, 0) > _FRESH, lane.served

        slots, now = self.engine.slots, time.monotonic()
        busy = sum(not job.done() for lane in self._lanes.values() for _, job in lane.jobs)
        lanes = [lane for lane in self._lanes.values() if not lane.drawn_all and lane.rests_until <= now]
        while (lanes := [lane for lane in lanes if len(lane.jobs) <= 2 * slots]) and busy <= slots:
            lanes.sort(key=urgency)
            for lane in lanes[:]:
                if block := self._draw(lane):
                    lane.jobs.append((block, self._submit(lane, block)))
                    lane.served, busy = time.monotonic(), busy + 1
                    break
                lanes.remove(lane)
                lane.rests_until = now + _PATIENCE

    def _draw(self, lane: _Lane) -> Block | None:
        try:
            return next(lane.blocks)
        except StopIteration:
            lane.drawn_all = True
        except InputError as error:
            lane.drawn_all, lane.problem = True, str(error)
        except BaseException:
            del self._lanes[lane.follower.recording.id]  # its reader is spent, and must not pass for finished
            raise
        return None

    def _commit(self, lane: _Lane) -> None:
        recording = lane.follower.recording
        while lane.jobs and lane.jobs[0][1].done():
            block, job = lane.jobs.popleft()
            self._take(lane, block, job)
            if recording.kind == "live":
                Spool(self.db.state / recording.path).discard(block.stop * SAMPLE_BYTES)
        if lane.drawn_all and not lane.jobs:
            if problem := lane.problem or (lane.source and lane.source.damage):
                recordings.note_problem(self.db, recording.id, problem)
                self.report(f"A file of {recording.channel} could not be read whole", f"{recording.source}: {problem}")
            lane.follower.finish(self.desk())
            del self._lanes[recording.id]
            self._surveyed = 0.0  # the channel's next recording may be waiting
            if recording.kind == "live":
                live.clear_up(self.db, recording)

    def _take(self, lane: _Lane, block: Block, job: Future[Evidence]) -> None:
        """A worker's death fails every job in it, so a block is tried again alone before it is blamed."""
        recording = lane.follower.recording
        for _ in range(_TRIES):
            try:
                lane.follower.take(job.result(), self.desk())
                return
            except STORAGE_ERRORS:
                raise
            except Exception as error:
                log.warning("%s at %s: analysis failed: %s", recording.channel, clock(block.start), error)
                reason, lane.follower = str(error).strip().rpartition("\n")[2], Follower(self.db, recording)
                wait([other for own in self._lanes.values() for _, other in own.jobs])
                job = self._submit(lane, block)
        # If no block at all can be analysed this raises, and the block waits.
        hiss = np.random.default_rng(0).normal(0, 2000, RATE).astype("<i2").tobytes()
        self.engine.analyse(Block(0, RATE, hiss), None, ()).result()
        self.engine.read(["test"]).result()
        self._set_aside(lane, block, reason)

    def _set_aside(self, lane: _Lane, block: Block, reason: str) -> None:
        recording = lane.follower.recording
        path = self.db.state / SET_ASIDE / f"{recording.id}-{block.offset}.wav"
        path.parent.mkdir(exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
            file.writeframes(block.pcm)
        if aired := recordings.air_time(self.db, recording.id, block.start):
            coverage.add_gap(
                self.db, coverage.Gap(recording.channel, aired, aired + block.end - block.start, "analysis failed")
            )
        self.report(f"Some of {recording.channel} could not be analysed", f"Its sound is in {path}.\n\n{reason}")
        lane.follower.take(Evidence(block.start, block.end), self.desk())
