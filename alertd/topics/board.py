"""Scores a story for every topic and subject at once, and says what weighed most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from alertd.records.alerts import Verdict
from alertd.records.stories import Content
from alertd.text.embedding import Vector
from alertd.text.language import zipf
from alertd.text.words import bare, sentences
from alertd.topics.classifier import FUSION, Classifier
from alertd.topics.documents import Bag, Document, word_ids
from alertd.topics.method import Linear
from alertd.topics.subject import PARTS, Scorer, Subject
from alertd.topics.svm import mapped
from alertd.topics.word_hmm import observations
from alertd.topics.world import Features, World

_WINDOW = 3  # passages
_PART_OF_STORY = 1.0  # log odds that a subject found in only one part of a story loses
_MOST_PASSAGES = 60
_WORTH_EXPLAINING = 0.25


def _windows(content: Content, size: int) -> list[Document]:
    """Overlapping by a third, and fewer in a very long text."""
    count = len(content.passages)
    step = max(size - size // 3, -(-count // _MOST_PASSAGES))
    return [
        Document.of(content, slice(first, first + max(size, step)))
        for first in range(0, max(1, count - size // 3), step)
    ]


def _explained(content: Content, document: Document, worth: dict[int, float]) -> tuple[str, int]:
    """The words that weighed most, and the index of a word in the sentence that did."""
    weights = [
        sum(worth.get(number, 0.0) for number in word_ids(word.text, content.language)) for word in document.words
    ]
    ranked = sorted(zip(weights, (bare(word.text) for word in document.words), strict=True), reverse=True)
    best = {text.lower(): text for weight, text in ranked[:30] if weight > 0 and zipf(text, content.language) < 5.6}
    first, _ = max(
        sentences(document.words),
        key=lambda span: sum(weights[slice(*span)]) / (span[1] - span[0] + 10),
        default=(0, 0),
    )
    offset = (
        next((index for index, word in enumerate(content.words) if word is document.words[0]), 0)
        if document.words
        else 0
    )
    return f" (weighed most: {', '.join([*best.values()][:4])})" if best else "", offset + first


def _worth(model: Linear, bag: Bag, column: int, per_word: int = 1) -> dict[int, float]:
    rows, known = model.rows(bag)
    worth: dict[int, float] = {}
    for number, value in zip(
        (bag.ids[known] // per_word).tolist(), (rows[:, column] * bag.values[known]).tolist(), strict=True
    ):
        worth[number] = worth.get(number, 0.0) + value
    return worth


class TopicScores:
    """A classifier's view of one story. It was trained on short texts, so passages are scored one by one."""

    def __init__(self, classifier: Classifier, content: Content, methods: set[str]) -> None:
        self._classifier, self._content, self._parts = classifier, content, _windows(content, 1)
        self._odds = classifier.odds(self._parts, methods & classifier.calibrations.keys() | {FUSION})
        self.scores = {
            name: expit((odds.max(axis=0) + odds.mean(axis=0)) / 2 + classifier.lean).tolist()
            for name, odds in self._odds.items()
        }

    def verdict(self, topic: str, method: str = FUSION, *, reasons: bool = True) -> Verdict:
        method = method if method in self.scores else FUSION
        column, hmm = self._classifier.topics.index(topic), self._classifier.methods.hmm
        score, importance = (
            self.scores[method][column],
            self._classifier.calibration(method, self._content.language).importance,
        )
        methods = tuple(
            (name, round(own[column], 3), importance.get(name, 0.0))
            for name, own in self.scores.items()
            if name != FUSION
        )
        if not reasons or score < _WORTH_EXPLAINING:
            return Verdict(score, f"not about {topic}", 0, methods)
        part = self._parts[int(self._odds[method][:, column].argmax())]
        worth = (
            _worth(hmm.ratios, observations(part), column)
            if hmm and self._content.language == self._classifier.language
            else {}
        )
        words, focus = _explained(self._content, part, worth)
        return Verdict(score, f"about {topic}{words}", focus, methods)


@dataclass
class SubjectBoard:
    world: World
    subjects: Sequence[Subject]
    methods: Sequence[str]  # the one chosen for each
    names: Sequence[str]

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer.stacked([subject.scorer for subject in self.subjects])

    @cached_property
    def _mixing(self) -> tuple[Vector, Vector]:
        """Each subject's weights for its parts, and its bias."""
        weights, biases = [], []
        for subject, method in zip(self.subjects, self.methods, strict=True):
            alone = np.array([part == method for part in PARTS])
            weights.append(subject.alone[:, 0] * alone if alone.any() else subject.weights)
            biases.append(subject.alone[alone, 1][0] if alone.any() else subject.bias)
        return np.array(weights, np.float32), np.array(biases, np.float32)

    def verdicts(self, content: Content, *, explain: bool = False) -> list[Verdict]:
        documents = [Document.of(content), *(_windows(content, _WINDOW) if len(content.passages) > _WINDOW + 2 else [])]
        features, (weights, biases) = [self.world.features(document) for document in documents], self._mixing
        parts = self._scorer(features)
        odds = (parts * weights).sum(axis=2) + biases
        for column, subject in enumerate(self.subjects):
            if subject.mmi and subject.mmi_odds is not None:
                odds[:, column] = subject.mmi.scores(documents)[:, 0] * subject.mmi_odds[0] + subject.mmi_odds[1]
        odds[1:] -= _PART_OF_STORY
        found = []
        for column, (row, score) in enumerate(
            zip(odds.argmax(axis=0).tolist(), expit(odds.max(axis=0).astype(float)).tolist(), strict=True)
        ):
            methods = self._methods(column, parts[row, column]) if explain else ()
            if score < _WORTH_EXPLAINING:
                found.append(Verdict(score, f"not about {self.names[column]}", 0, methods))
            else:
                words, focus = _explained(content, documents[row], self._worth(column, features[row]))
                found.append(Verdict(score, f"about {self.names[column]}{words}", focus, methods))
        return found

    def _worth(self, column: int, features: Features) -> dict[int, float]:
        subject, words = self.subjects[column], mapped(features.words)
        described, learned = (_worth(model, words, 0, 3) for model in (subject.scorer.description, subject.scorer.svm))
        return {
            key: subject.weights[0] * described.get(key, 0) + subject.weights[1] * learned.get(key, 0)
            for key in described | learned
        }

    def _methods(self, column: int, parts: Vector) -> tuple[tuple[str, float, float], ...]:
        """A part's weight is its share of the fused odds' slope, each part being measured in its own log odds."""
        factors, biases = self.subjects[column].alone.T
        slopes = np.divide(self._mixing[0][column], factors, out=np.zeros(len(PARTS)), where=factors > 0)
        rows = zip(
            PARTS,
            expit(parts * factors + biases).tolist(),
            (slopes / max(slopes.sum(), 1e-9)).tolist(),
            factors,
            strict=True,
        )
        return tuple((name, round(score, 3), round(weight, 3)) for name, score, weight, factor in rows if factor > 0)
