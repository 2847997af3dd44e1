"""Follows one recording: feeds its tracker, and commits position, state, stories and alerts together."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from alertd.inference.trained import Logistic, shipped_logistic
from alertd.pipeline.desk import Desk, placed
from alertd.records.alerts import Outcome
from alertd.records.evidence import Evidence
from alertd.records.stories import Recording, Segment, Story
from alertd.records.units import to_samples
from alertd.store import recordings
from alertd.store.database import Database, pack, unpack
from alertd.stories.tracker import Tracker

BOUNDARIES = "boundaries.json"
_RECONNECTION = 120.0  # seconds within which a new connection may repeat the end of the last


def boundary_model(state: Path) -> Logistic:
    """The user's own, if `train stories` has made one."""
    return Logistic.load(state / BOUNDARIES) if (state / BOUNDARIES).exists() else shipped_logistic(BOUNDARIES)


class Follower:
    """If a call fails, its tracker is ahead of the store: make a new one."""

    def __init__(self, db: Database, recording: Recording) -> None:
        self._db, self.recording = db, recording
        self._model = boundary_model(db.state)
        self._worth_spotting = True  # the open story may hold an instant match that has not been raised
        self._memory = f"tracker {recording.channel.casefold()}"
        with db.write():
            self.position = recordings.progress(db, recording.id).position
            state = recordings.tracker_state(db, recording.id)
        self._tracker = unpack(state, Tracker) if state else None

    def _started(self) -> Tracker:
        """A recording starts with what the channel's last one learned."""
        if self._tracker is None and (memory := self._db.fact(self._memory)):
            ended, last = unpack(memory, tuple[float | None, Tracker])
            began = recordings.air_time(self._db, self.recording.id, 0)
            continues = self.recording.kind == "live" and bool(ended and began and abs(began - ended) < _RECONNECTION)
            self._tracker = last.successor(self.recording.language, continues=continues)
        self._tracker = self._tracker or Tracker(self.recording.language)
        return self._tracker

    def take(self, evidence: Evidence, desk: Desk) -> list[Outcome]:
        tracker = self._started()
        segments = tracker.feed(evidence, self._model)
        if desk.mode == "live" and not self._worth_spotting:
            shown = evidence.readings or evidence.captions
            self._worth_spotting = bool(segments or shown or desk.matcher.finder.find(tracker.latest(evidence)))
        return self._commit(segments, to_samples(evidence.end), desk)

    def finish(self, desk: Desk) -> list[Outcome]:
        return self._commit(self._started().flush(self._model), None, desk)

    def _commit(self, segments: Sequence[Segment], position: int | None, desk: Desk) -> list[Outcome]:
        db, tracker = self._db, self._started()
        judged = [desk.judge(placed(db, self.recording, segment)) for segment in segments]
        spotting = position and desk.mode == "live" and self._worth_spotting
        unfinished = placed(db, self.recording, tracker.open_segment()) if spotting else None
        early = desk.spot(unfinished) if unfinished else []
        self._worth_spotting = bool(unfinished and unfinished.kind != "story")  # its kind may yet change
        with db.write():
            recordings.advance(
                db, self.recording.id, self.position, position or self.position, pack(tracker) if position else None
            )
            outcomes = [desk.file(db, segment, outcome) for segment, outcome in zip(segments, judged, strict=True)]
            if unfinished and early:
                desk.raise_early(db, unfinished, early, cache(lambda at: tracker.title_at(at, self._model)))
            if position is None and self.position:
                db.set_fact(self._memory, pack((recordings.air_time(db, self.recording.id, tracker.now), tracker)))
        self.position = position or self.position
        return outcomes


def open_story(db: Database, number: int) -> Story | None:
    """What a recording holds since its last finished story."""
    recording, state = recordings.get(db, number), recordings.tracker_state(db, number)
    return placed(db, recording, unpack(state, Tracker).open_segment()) if recording and state else None
