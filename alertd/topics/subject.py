"""A user's own subject, from a description, from examples, or from both.

Every method's model is linear in features that all subjects share, so a thousand subjects cost one sparse product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from alertd.text.embedding import DIMENSIONS, Vector, unit
from alertd.topics.documents import Bag, Document
from alertd.topics.method import Linear, matrix
from alertd.topics.mmi import CharacterMmi
from alertd.topics.svm import mapped
from alertd.topics.word_hmm import log_ratios
from alertd.topics.world import Features, World

#: "description" is the words of the description and those related to it.
PARTS = ("description", "svm", "hmm", "embedding")
VERSION = 2  # raised whenever training changes, so that cached models are made again
_FEW = 3  # fewer examples than this are taken as further descriptions
# The spread of each score of a description over news in general, and the fused score at which it alerts.
_WORD_SPREAD, _MEANING_SPREAD, _DESCRIPTION_THRESHOLD = 0.034, 0.112, 4.9
# How far an alert's score may lie from the examples' towards that of other stories. The typical stories that ship
# are less like a user's own than real counter-examples are, so against them alone the slack must be smaller.
_SLACK, _LEAST_SLACK = 0.33, 0.1
# Weak, so that the directions in which all news varies are discounted. It grows where counter-examples are lacking.
_RIDGE = 0.5
_ENOUGH_OTHERS = 200
_STEEPNESS = 8.0  # log odds between the two


@dataclass(frozen=True)
class Scorer:
    """One subject's parts, or many subjects' side by side."""

    description: Linear
    svm: Linear
    hmm: Linear
    embedding: Vector

    def __call__(self, stories: Sequence[Features]) -> Vector:
        """Indexed by story, subject and part."""
        words = [mapped(story.words) for story in stories]
        vectors = np.array([story.vector for story in stories])
        parts = (
            self.description(words),
            self.svm(words),
            self.hmm([story.shares for story in stories]),
            vectors @ self.embedding,
        )
        return np.stack(parts, axis=-1)

    @classmethod
    def stacked(cls, scorers: Sequence[Scorer]) -> Scorer:
        linear = (Linear.stacked([getattr(scorer, part) for scorer in scorers]) for part in PARTS[:3])
        return cls(*linear, np.hstack([scorer.embedding for scorer in scorers]))  # type: ignore[call-arg, arg-type]


@dataclass(frozen=True)
class Subject:
    """Its log odds are `weights` times its parts' scores, plus `bias`."""

    scorer: Scorer
    weights: Vector
    bias: float
    alone: Vector  # for each part by itself, the factor and the bias of its log odds
    mmi: CharacterMmi | None = None  # only where that method is chosen: its codebook cannot be shared
    mmi_odds: Vector | None = None


def _linear(bag: Bag, bias: float = 0.0) -> Linear:
    order = np.argsort(bag.ids)
    order = order[bag.values[order] != 0]
    return Linear(bag.ids[order], bag.values[order, None].astype(np.float32), np.array([bias], np.float32))


_NOTHING = _linear(Bag.of({}))


def _described(world: World, descriptions: Sequence[Features]) -> tuple[Linear, Vector]:
    """Weights for words and for the embedding, each in units of its usual spread."""
    if not descriptions:
        return _NOTHING, np.zeros(DIMENSIONS, np.float32)
    vector = unit(np.sum([description.vector for description in descriptions], axis=0))
    own, columns = matrix([Bag(d.words.ids, np.sqrt(d.words.values)) for d in descriptions])
    weights, columns = matrix([Bag(columns, unit(np.asarray(own.sum(axis=0))[0])), world.related(vector)])
    # The first of a word's three mapped features is the root of half its share.
    return _linear(
        Bag(3 * columns, np.asarray(weights.sum(axis=0))[0] / _WORD_SPREAD * 0.5**0.5)
    ), vector / _MEANING_SPREAD


class _Lessons:
    """Examples and counter-examples as matrices, from which models are trained on any subset."""

    def __init__(self, world: World, stories: Sequence[Features], labels: np.ndarray) -> None:
        self.labels, self.vectors = labels, np.array([story.vector for story in stories])
        self.words, self.columns = matrix([mapped(story.words) for story in stories])
        self.shares, self.share_columns = matrix([story.shares for story in stories])
        self.rarity = world.background.rarity(self.columns // 3)

    def _svm(self, rows: np.ndarray) -> Linear:
        """A word that is rare in the news of the world may be everyday in this user's, so its weight is corrected."""
        from sklearn.svm import LinearSVC

        features: Any = self.words[rows]
        frequency = features.getnnz(axis=0)
        scale = np.log((len(rows) + 2) / (frequency + 1)) / self.rarity * (frequency >= 2)
        features = features.multiply(scale).tocsr()[:, scale > 0]
        if not features.nnz:
            return _NOTHING
        size = np.sqrt(features.multiply(features).sum() / len(rows))
        fitted = LinearSVC(C=0.3, class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(
            features / size, self.labels[rows]
        )
        weights = fitted.coef_[0] * scale[scale > 0] / size
        return _linear(Bag(self.columns[scale > 0], weights * (np.abs(weights) > 0.003 * np.abs(weights).max())))

    def scorer(self, rows: np.ndarray, description: Linear, ridge: float) -> Scorer:
        from sklearn.linear_model import RidgeClassifier

        labels = self.labels[rows]
        general = np.asarray(self.shares[rows].mean(axis=0)).ravel() + 1e-5
        ratios = log_ratios(self.shares[rows], labels[:, None], general)[:, 0]
        direction = RidgeClassifier(ridge).fit(self.vectors[rows], labels).coef_.reshape(-1, 1)
        return Scorer(
            description,
            self._svm(rows),
            _linear(Bag(self.share_columns, ratios - ratios.min())),
            direction.astype(np.float32),
        )


def _odds(scores: Vector, labels: np.ndarray, slack: float = _SLACK) -> Vector:
    """The factor and bias that make log odds of held-out scores.

    The examples set the threshold more than the others do.
    """
    others = float(scores[~labels].mean())
    apart = max(float(np.median(scores[labels])) - others, 2 * float(scores[~labels].std()), 1e-6)
    return np.array([1, -(others + (1 - slack) * apart)], np.float32) * np.float32(_STEEPNESS / apart)


def _from_description(
    world: World, descriptions: Sequence[Features], counter: Sequence[Features], margin: float
) -> Subject:
    words, vector = _described(world, descriptions)
    if counter:  # only what sets the counter-examples apart from the subject counts against a story
        against = unit(np.sum([story.vector for story in counter], axis=0))
        vector = vector - 0.25 * (against - unit(vector) * (against @ unit(vector))) / _MEANING_SPREAD
    weights, threshold = np.array([1, 0, 0, 1], np.float32), _DESCRIPTION_THRESHOLD + margin
    alone = np.array([[2, -0.9 * threshold], [0, -9], [0, -9], [2, -1.4 * threshold]], np.float32)
    return Subject(Scorer(words, _NOTHING, _NOTHING, vector[:, None]), weights, -threshold, alone)


def _with_mmi(subject: Subject, examples: Sequence[Document], counter: Sequence[Document]) -> Subject:
    documents, labels = [*examples, *counter], np.arange(len(examples) + len(counter)) < len(examples)
    held = np.arange(len(labels)) % 3 == 0
    trial = CharacterMmi.fit(
        [d for d, out in zip(documents, held, strict=True) if not out], labels[~held, None], size=512
    )
    odds = _odds(trial.scores([d for d, out in zip(documents, held, strict=True) if out])[:, 0], labels[held])
    return Subject(
        subject.scorer,
        subject.weights,
        subject.bias,
        subject.alone,
        CharacterMmi.fit(documents, labels[:, None], size=512),
        odds,
    )


def train(
    world: World,
    about: Document | None,
    examples: Sequence[Document],
    counter: Sequence[Document],
    archive: Sequence[Features] = (),
    *,
    mmi: bool = False,
) -> Subject:
    """Stories from the `archive`, and typical ones, make up for missing counter-examples."""
    described = [world.features(about)] if about else []
    positive, negative = ([world.features(document) for document in documents] for documents in (examples, counter))
    if len(positive) < _FEW:  # whole stories are more like any story than a line of description is
        margin = 2.0 * len(positive) / (len(positive) + len(described))
        return _from_description(
            world, [*described * len(positive), *described, *positive], negative, margin + 0.5 * (not described)
        )
    centre = np.sum([story.vector for story in positive], axis=0)
    realism = min(1.0, (len(negative) + len(archive)) / _ENOUGH_OTHERS)
    for unlabelled in (archive, world.typical):
        if len(negative) < len(world.typical):  # the most alike of them may well be on the subject
            negative += sorted(unlabelled, key=lambda story: float(story.vector @ centre))[: len(unlabelled) * 24 // 25]
    stories, labels = [*positive, *negative], np.arange(len(positive) + len(negative)) < len(positive)
    lessons, (words, vector) = _Lessons(world, stories, labels), _described(world, described)
    ridge = _RIDGE / max(realism, 0.05)

    scores, fold = np.zeros((len(labels), len(PARTS)), np.float32), np.arange(len(labels)) % 5
    for number in range(5):
        scorer = lessons.scorer(np.flatnonzero(fold != number), words, ridge)
        scores[fold == number] = scorer([stories[i] for i in np.flatnonzero(fold == number)])[:, 0]
    spread = scores[~labels].std(axis=0) + 1e-6
    # The description counts for less as the examples grow in number.
    trust = (5.0 - 1.2 * realism) / len(positive) ** (0.5 + 0.15 * realism) * bool(described)
    learned = min(1.0, (len(positive) / 100) ** 0.25) * (0.6 + 0.4 * realism)
    weights = np.array([trust, learned / spread[1], 0.05 / spread[2], 0.6 / spread[3]], np.float32)
    slack = _LEAST_SLACK + (_SLACK - _LEAST_SLACK) * realism
    added = vector * trust / weights[3]
    scores[:, 3] += lessons.vectors @ added
    final = lessons.scorer(np.arange(len(labels)), words, ridge)
    factor, bias = _odds(scores @ weights, labels, slack)
    alone = np.array([_odds(column, labels, slack) for column in scores.T])
    subject = Subject(
        Scorer(words, final.svm, final.hmm, final.embedding + added[:, None]), weights * factor, float(bias), alone
    )
    return _with_mmi(subject, examples, counter) if mmi and len(counter) >= _FEW else subject
