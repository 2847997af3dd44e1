"""What the pictures say about a gap between sentences: edit effects, scene classes and the newscaster's shot."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log

import numpy as np
from msgspec import Struct, field

from alertd.audio.bic import Cut
from alertd.records.evidence import Frames
from alertd.stories.recurrence import Gallery
from alertd.text.embedding import Vector
from alertd.video.features import NAMES
from alertd.video.scenes import CONTENT, DELAY, Scene, shipped_scenes

AUDIO_CUT_NEAR = 1.0  # seconds
_SAME_SHOT = 4.0  # grey levels
_NEAR = 0.8  # seconds between a change of scene and a gap that it belongs to
_RETURN = 0.4  # the rise in familiarity that marks the newscaster's return


def _unlike(differences: Vector) -> Vector:
    """Over the most alike three quarters of the picture, so that a window beside the newscaster may change."""
    return np.asarray(np.sort(np.abs(differences), axis=1)[:, : differences.shape[1] * 3 // 4].mean(axis=1))


class Viewer(Struct):
    times: list[float] = []  # of the frames whose class is not yet settled
    features: bytes = b""
    state: int | None = None
    scenes: list[Scene] = []
    shots: Gallery = field(default_factory=Gallery)
    familiar: list[tuple[float, float]] = []  # twice a second: how much the shot is the newscaster's
    judged: float = 0.0  # returns of the newscaster up to here are counted below
    returns: float = 0.0
    returns_at_gaps: float = 0.0

    def successor(self) -> Viewer:
        return Viewer(
            shots=self.shots.carried_over(), returns=self.returns / 2, returns_at_gaps=self.returns_at_gaps / 2
        )

    def feed(self, frames: Frames) -> None:
        self.times += frames.times
        self.features += frames.features
        for time, look in frames.looks:
            vector = np.frombuffer(look, np.uint8).astype(np.float32)
            self.familiar.append(
                (time, self.shots.see(vector, time, time, _SAME_SHOT, _unlike) if vector[::3].std() > 3 else 0.0)
            )

    def observations(self, cuts: Sequence[Cut]) -> Vector:
        """A row of `STREAMS` for each frame that is held."""
        times = np.array(self.times)
        near = sum((np.abs(times - cut.time) < AUDIO_CUT_NEAR for cut in cuts), np.zeros(len(times))) > 0
        familiar = np.interp(times, [time for time, _ in self.familiar], [value for _, value in self.familiar])
        return np.column_stack(
            [np.frombuffer(self.features, "<f2").reshape(-1, len(NAMES)).astype(np.float32), near, familiar]
        )

    def settle(self, cuts: Sequence[Cut], now: float) -> list[Scene]:
        """Viterbi over the frames held. Those more than DELAY before `now` keep their class for good."""
        count = sum(time < now - DELAY for time in self.times)
        if not count:
            return []
        model = shipped_scenes()
        states, settled = model.decode(self.observations(cuts), self.state)[:count], []
        for name, run in groupby(range(count), lambda frame: model.names[states[frame]]):
            own = list(run)
            settled.append(Scene(self.times[own[0]], self.times[min(own[-1] + 1, len(self.times) - 1)], name))
        goes_on = bool(self.scenes) and self.scenes[-1].name == settled[0].name
        self.scenes += (
            [Scene(self.scenes.pop().start, settled[0].end, settled[0].name), *settled[1:]] if goes_on else settled
        )
        self.state, self.times, self.features = states[-1], self.times[count:], self.features[count * 2 * len(NAMES) :]
        return settled

    def forget(self, before: float) -> None:
        self.scenes = [scene for scene in self.scenes if scene.end > before]
        self.familiar = [entry for entry in self.familiar[:-1] if entry[0] > before] + self.familiar[-1:]

    def _changes(self) -> Iterator[tuple[Scene, Scene, Scene]]:
        triples = zip(self.scenes, self.scenes[1:], self.scenes[2:], strict=False)
        return (
            triple
            for triple in triples
            if triple[1].name not in CONTENT and {triple[0].name, triple[2].name} <= {*CONTENT}
        )

    def _familiarity(self, start: float, end: float) -> float:
        return float(np.median([value for time, value in self.familiar if start <= time <= end] or [0.0]))

    def _trust(self, end: float, start: float) -> float:
        """Pictures count only where they behave like news: a shot that keeps coming back between sentences."""
        for _, effect, _ in self._changes():
            rise = self._familiarity(effect.end, effect.end + 2) - self._familiarity(effect.start - 2, effect.start)
            if self.judged < effect.start <= start + _NEAR and rise > _RETURN:
                self.returns = 0.95 * self.returns + 1
                self.returns_at_gaps = 0.95 * self.returns_at_gaps + (effect.end >= end - _NEAR)
        self.judged = start + _NEAR
        return float(np.clip((self.returns_at_gaps / (self.returns + 0.4) - 0.45) / 0.3, 0, 1))

    def cues(self, end: float, start: float) -> dict[str, float]:
        """To be asked once for each gap, in order."""
        if not self.scenes:
            return {}
        trust, near = (
            self._trust(end, start),
            [c for c in self._changes() if c[1].end >= end - _NEAR and c[1].start <= start + _NEAR],
        )
        chance = max((shipped_scenes().topic_start(*(scene.name for scene in change)) for change in near), default=0.03)
        before, after = self._familiarity(end - 2.5, end - 0.5), self._familiarity(start + 0.7, start + 2.7)
        found = {
            "video": 1.0,
            "video_change": float(bool(near)),
            "video_topic_start": log((chance + 0.02) / (1.02 - chance)) / 2,
            "video_anchor": after - 0.5,
            "video_anchor_returns": after - before,
        }
        return {name: trust * value for name, value in found.items() if trust}
