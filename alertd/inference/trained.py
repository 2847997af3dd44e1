"""The small trained parameters that ship with alertd, and the simplest kind of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from math import tanh
from pathlib import Path

import msgspec
import numpy as np

from alertd.records.errors import UsageError


def shipped(name: str) -> Path:
    return Path(str(files("alertd_models"))) / name


def sigmoid(odds: float) -> float:
    return 0.5 + 0.5 * tanh(odds / 2)


@dataclass(frozen=True)
class Logistic:
    """A weight for each named cue. A cue that is absent counts as zero."""

    weights: dict[str, float]
    bias: float

    def odds(self, cues: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in cues.items())

    def __call__(self, cues: Mapping[str, float]) -> float:
        return sigmoid(self.odds(cues))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Logistic:
        try:
            return msgspec.json.decode(path.read_bytes(), type=Logistic)
        except msgspec.DecodeError as error:
            raise UsageError(f"{path}: not a file of weights: {error}") from error

    @staticmethod
    def fit(
        rows: Sequence[tuple[Mapping[str, float], bool]], freedom: float = 1.0, prior: Logistic | None = None
    ) -> Logistic:
        """Logistic regression whose weights are drawn towards the prior's, less so with more `freedom`."""
        from scipy.optimize import minimize
        from scipy.special import expit

        prior = prior or Logistic({}, 0.0)
        names = sorted({*prior.weights, *(name for cues, _ in rows for name in cues)})
        cues = np.array([[*(own.get(name, 0.0) for name in names), 1.0] for own, _ in rows])
        labels, start = (
            np.array([label for _, label in rows], float),
            np.array([*(prior.weights.get(n, 0.0) for n in names), prior.bias]),
        )
        stiffness = np.array([1 / freedom] * len(names) + [0.01])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds, pull = cues @ weights, stiffness * (weights - start)
            return (np.logaddexp(0, odds) - labels * odds).sum() + pull @ (weights - start) / 2, cues.T @ (
                expit(odds) - labels
            ) + pull

        *weights, bias = minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3).tolist()
        return Logistic(dict(zip(names, weights, strict=True)), bias)


@cache
def shipped_logistic(name: str) -> Logistic:
    return Logistic.load(shipped(name))
