"""Scene classes and edit effects, as in section 3 of the ALERT paper: an HMM for each, joined into one model of a show.

A class is left only through an effect. Each effect has a copy for every class that it can follow, so the joined model
knows the whole of each change, such as "report, AV cut, newscaster", and with it how often that change begins a topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from msgspec import Struct

from alertd.inference import files
from alertd.inference.trained import shipped
from alertd.text.embedding import Vector
from alertd.video.features import NAMES

CONTENT = ("begin", "end", "newscaster", "report", "interview", "weather")
EFFECTS = ("cut", "av cut", "dissolve", "wipe", "window")
#: The frame features, whether an audio cut is near, and how much the shot is the one that keeps coming back.
STREAMS = (*NAMES, "audio cut", "familiar")
DELAY = 8.0  # seconds of later frames that a frame's class may still depend on
_STATES = {"newscaster": 3, "report": 6, "interview": 2, "cut": 2, "av cut": 2}
_SHORTEST = {"dissolve": 5, "wipe": 5}  # frames, held by a chain of states
_RELUCTANCE = 1e-3  # to see a subtle effect: frames are not independent, so their likelihoods overstate the evidence
_CUT_SPREAD = np.where(np.isin(STREAMS, ("intensity", "histogram", "unlikeness")), 6.0, 1.0)
# Least variances. Colours differ from channel to channel, and a class must be valid even with no frames of its own.
_FLOORS = np.array([0.01] * 6 + [0.1, 0.1, 0.01, 0.1, 0.05, 0.05, 0.004, 0.04, 0.1, 0.1])


class Scene(Struct, frozen=True, array_like=True):
    start: float
    end: float
    name: str  # of a class or an effect


def _hmm(states: int, **options: Any) -> Any:
    from hmmlearn.hmm import GaussianHMM

    return GaussianHMM(states, "diag", random_state=0, **options)


def _train_class(name: str, runs: Sequence[Vector], everything: Vector) -> tuple[Vector, Vector, Vector]:
    """Means, variances, and transitions between its states."""
    states = _STATES.get(name, 1)
    if sum(map(len, runs)) < 10 * states:
        pool = np.concatenate(runs) if runs else everything
        return (
            np.tile(pool.mean(axis=0), (states, 1)),
            np.tile(everything.var(axis=0) + _FLOORS, (states, 1)),
            np.full((states, states), 1 / states),
        )
    frames = np.concatenate(runs)
    blurred = frames + np.random.default_rng(0).normal(0, np.sqrt(_FLOORS), frames.shape)
    fitted = _hmm(states, n_iter=12, transmat_prior=2.0, means_weight=0.1, means_prior=frames.mean(axis=0)).fit(
        blurred, [*map(len, runs)]
    )
    return fitted.means_, np.maximum(np.diagonal(fitted.covars_, axis1=1, axis2=2), _FLOORS), fitted.transmat_


@dataclass(frozen=True)
class SceneModel:
    names: list[str]  # of each state's class or effect
    means: Vector
    variances: Vector
    transitions: Vector
    topic_starts: Vector  # by class before, effect and class after: the share of such changes that begin a topic

    @classmethod
    def fit(cls, runs: Sequence[tuple[str, Vector]], changes: Sequence[tuple[str, str, str, bool]]) -> Self:
        """`runs` are labelled stretches of frames; `changes` say whether each change began a topic."""
        everything = np.concatenate([frames for _, frames in runs])
        own = {
            name: [frames for label, frames in runs if label == name and len(frames)] for name in (*CONTENT, *EFFECTS)
        }
        parts = {name: _train_class(name, frames, everything) for name, frames in own.items()}
        for name in ("cut", "av cut"):  # real cuts include jumps within one set-up, which change the picture less
            parts[name] = parts[name][0], _CUT_SPREAD * parts[name][1], parts[name][2]
        for name, length in _SHORTEST.items():
            chain = np.eye(length, k=1)
            chain[-1, -1] = 1
            parts[name] = np.repeat(parts[name][0], length, axis=0), np.repeat(parts[name][1], length, axis=0), chain
        counts, starts = np.zeros((2, len(CONTENT), len(EFFECTS), len(CONTENT)))
        for before, effect, after, begins in changes:
            place = CONTENT.index(before), EFFECTS.index(effect), CONTENT.index(after)
            counts[place] += 1
            starts[place] += begins
        usual = (starts.sum(axis=1, keepdims=True) + 0.2) / (counts.sum(axis=1, keepdims=True) + 1)
        chances = counts + 0.2

        units = [*((name, name) for name in CONTENT), *((effect, before) for before in CONTENT for effect in EFFECTS)]
        spans = dict(
            zip(
                units,
                (slice(*ends) for ends in pairwise(np.cumsum([0, *(len(parts[name][0]) for name, _ in units)]))),
                strict=True,
            )
        )
        names = [name for name, _ in units for _ in parts[name][0]]
        transitions = np.zeros((len(names), len(names)))
        for (name, before), span in spans.items():
            leave = np.full(span.stop - span.start, min(0.999, (len(own[name]) + 1) / (sum(map(len, own[name])) + 1.5)))
            leave[: _SHORTEST.get(name, 1) - 1] = 0
            transitions[span, span] = (1 - leave[:, None]) * parts[name][2]
            seen = chances[CONTENT.index(before)]
            onward = seen.sum(axis=1) if name in CONTENT else seen[EFFECTS.index(name)]
            targets = (
                [(effect, name) for effect in EFFECTS] if name in CONTENT else [(after, after) for after in CONTENT]
            )
            for target, share in zip(targets, onward / onward.sum(), strict=True):
                size, share = len(parts[target[0]][0]), share * (_RELUCTANCE if target[0] in EFFECTS[2:] else 1)
                transitions[span, spans[target]] = np.outer(
                    leave * share, np.eye(size)[0] if target[0] in _SHORTEST else np.full(size, 1 / size)
                )
        means, variances = (np.concatenate([parts[name][kind] for name, _ in units]) for kind in (0, 1))
        transitions /= transitions.sum(axis=1, keepdims=True)
        return cls(names, means, variances, transitions, (starts + 2 * usual) / (counts + 2))

    def decode(self, frames: Vector, previous: int | None) -> list[int]:
        """Viterbi's states, going on from the state of the frame before."""
        model = _hmm(len(self.names))
        model.n_features, model.means_, model.covars_, model.transmat_ = (
            len(STREAMS),
            self.means,
            self.variances,
            self.transitions,
        )
        model.startprob_ = self._opening if previous is None else self.transitions[previous]
        return list(model.decode(frames)[1].tolist())

    @cached_property
    def _opening(self) -> Vector:
        content = np.array([name in CONTENT for name in self.names], float)
        return np.asarray(content / content.sum())

    def topic_start(self, before: str, effect: str, after: str) -> float:
        return float(self.topic_starts[CONTENT.index(before), EFFECTS.index(effect), CONTENT.index(after)])


@cache
def shipped_scenes() -> SceneModel:
    return files.load(SceneModel, shipped("scenes.npz"))
