"""A set of topics with all four methods trained on it, and their calibrated fusion."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from alertd.text.embedding import Vector
from alertd.topics.documents import Document
from alertd.topics.meaning import Meaning
from alertd.topics.method import Labels, Method
from alertd.topics.mmi import CharacterMmi
from alertd.topics.svm import ChiSquaredSvm
from alertd.topics.word_hmm import WordHmm

FUSION = "fusion"
Trainer = Callable[[Sequence[Document], Labels], Method]
TRAINERS: dict[str, Trainer] = {
    "hmm": WordHmm.fit,
    "mmi": CharacterMmi.fit,
    "svm": ChiSquaredSvm.fit,
    "embedding": Meaning.fit,
}
_ENOUGH_TO_HOLD_OUT = 2000  # documents; with fewer, every one is held out in turn


@dataclass(frozen=True)
class Methods:
    hmm: WordHmm | None = None
    mmi: CharacterMmi | None = None
    svm: ChiSquaredSvm | None = None
    embedding: Meaning | None = None

    def named(self) -> dict[str, Method]:
        return {field.name: method for field in fields(self) if (method := getattr(self, field.name))}


def _cues(scores: Vector) -> Vector:
    """Each topic's score, and how far it falls short of the best topic's."""
    return np.stack([scores, scores - scores.max(axis=1, keepdims=True)], axis=-1)


@dataclass(frozen=True)
class Calibration:
    """Log odds from some methods' scores, by weights that all topics share."""

    weights: dict[str, Vector]
    bias: float
    importance: dict[str, float]  # each method's share of the spread of the log odds

    @classmethod
    def fit(cls, scores: Mapping[str, Vector], labels: Labels) -> Self:
        from sklearn.linear_model import LogisticRegression

        cues = np.stack([_cues(own).reshape(-1, 2) for own in scores.values()], axis=1)
        centre, scale = cues.mean(axis=0), cues.std(axis=0) + 1e-6
        fitted = LogisticRegression(max_iter=500).fit(((cues - centre) / scale).reshape(len(cues), -1), labels.ravel())
        weights = fitted.coef_.reshape(-1, 2) / scale
        spreads = (cues * weights).sum(axis=2).std(axis=0) + 1e-9
        importance = {name: round(float(share), 3) for name, share in zip(scores, spreads / spreads.sum(), strict=True)}
        bias = float(fitted.intercept_[0] - (weights * centre).sum())
        return cls(dict(zip(scores, weights.astype(np.float32), strict=True)), bias, importance)

    def odds(self, scores: Mapping[str, Vector]) -> Vector:
        return np.asarray(
            sum(_cues(scores[name]) @ weights for name, weights in self.weights.items()) + self.bias, np.float32
        )


@dataclass(frozen=True)
class Classifier:
    topics: list[str]
    language: str  # of most of its training texts; only embeddings speak for another
    methods: Methods
    calibrations: dict[str, Calibration]  # of each method alone, and of their fusion
    lean: float = 0.0  # added to the log odds, where real stories score lower than the training texts did

    @classmethod
    def fit(
        cls,
        documents: Sequence[Document],
        labels: Labels,
        topics: Sequence[str],
        trainers: Mapping[str, Trainer] = TRAINERS,
    ) -> Self:
        order = np.random.default_rng(0).permutation(len(documents))
        order = order[np.argsort(labels[order].argmax(axis=1), kind="stable")]
        folds = [order[::4]] if len(documents) >= _ENOUGH_TO_HOLD_OUT else [order[fold::3] for fold in range(3)]

        def held_out(train: Trainer, fold: np.ndarray) -> Vector:
            rest = np.setdiff1d(order, fold)
            return train([documents[i] for i in rest], labels[rest]).scores([documents[i] for i in fold])

        scores = {name: np.concatenate([held_out(train, fold) for fold in folds]) for name, train in trainers.items()}
        truth = labels[np.concatenate(folds)]
        calibrations = {name: Calibration.fit({name: own}, truth) for name, own in scores.items()}
        calibrations[FUSION] = Calibration.fit(scores, truth)
        methods = Methods(**{name: train(documents, labels) for name, train in trainers.items()})  # type: ignore[arg-type]
        languages = [document.language for document in documents]
        return cls(list(topics), max(sorted(set(languages)), key=languages.count), methods, calibrations)

    def calibration(self, method: str, language: str) -> Calibration:
        foreign = method == FUSION and language != self.language and "embedding" in self.calibrations
        return self.calibrations["embedding" if foreign else method]

    def odds(self, documents: Sequence[Document], wanted: Collection[str]) -> dict[str, Vector]:
        """Log odds by each `wanted` method, for documents in one language."""
        chosen = {name: self.calibration(name, documents[0].language) for name in wanted}
        needed = {name for calibration in chosen.values() for name in calibration.weights}
        scores = {name: method.scores(documents) for name, method in self.methods.named().items() if name in needed}
        return {name: calibration.odds(scores) for name, calibration in chosen.items()}
