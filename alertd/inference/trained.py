"""The small trained parameters that ship with alertd, and the simplest kind of them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from math import tanh
from pathlib import Path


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
    def load(path: Path) -> "Logistic":
        return Logistic(**json.loads(path.read_text()))

    @staticmethod
    def fit(rows: list[dict[str, float]], labels: list[bool], strength: float = 1.0) -> "Logistic":
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        columns = DictVectorizer(sparse=False)
        fitted = LogisticRegression(C=strength, max_iter=2000).fit(columns.fit_transform(rows), labels)
        weights = {str(name): round(float(w), 3) for name, w in zip(columns.feature_names_, fitted.coef_[0], strict=True)}
        return Logistic(weights, round(float(fitted.intercept_[0]), 3))


@cache
def shipped_logistic(name: str) -> Logistic:
    return Logistic.load(shipped(name))
