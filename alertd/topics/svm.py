"""Section 6.1 of the Wu paper: an SVM for each topic, with a chi-squared kernel on lattice TF-IDF histograms.

Up to a few hundred documents the kernel is exact. Beyond, and wherever many models must be scored at once, it is
replaced by Vedaldi and Zisserman's explicit map of the additive kernel, which makes the model linear.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from scipy import sparse

from alertd.text.embedding import Vector
from alertd.topics.documents import Bag, Document, Ids
from alertd.topics.method import Labels, Linear, find, matrix
from alertd.topics.tfidf import REPRESENTATIONS, Background

EXACT_UP_TO = 500
_COSTS, _WIDTHS = (1.0, 8.0), (0.1, 0.5)
_TUNING_DOCUMENTS, _FOLDS = 1500, 3
_PERIOD = 0.5
_WAVE = (2 * _PERIOD / np.cosh(np.pi * _PERIOD)) ** 0.5


def mapped(bag: Bag) -> Bag:
    """Three features for each word, whose products approximate the additive chi-squared kernel."""
    root, phase = np.sqrt(bag.values), _PERIOD * np.log(bag.values)
    values = np.stack([root * _PERIOD**0.5, root * _WAVE * np.cos(phase), root * _WAVE * np.sin(phase)], axis=1)
    return Bag((3 * bag.ids[:, None] + np.arange(3)).ravel(), values.astype(np.float32).ravel())


def distances(bags: Sequence[Bag], support: Any, columns: Ids) -> Vector:
    """The sum of (x - y)^2 / (x + y) from each bag to each row of `support`. Only shared words need be visited."""
    by_word, totals, found = support.tocsc(), np.asarray(support.sum(axis=1)).ravel(), []
    for bag in bags:
        places, known = find(columns, bag.ids)
        shared = by_word[:, places[known]].tocoo()
        own = bag.values[known][shared.col]
        found.append(
            bag.values.sum()
            + totals
            - 4 * np.bincount(shared.row, own * shared.data / (own + shared.data), len(totals))
        )
    return np.array(found, np.float32)


def _learnable(labels: Labels) -> list[int]:
    return [topic for topic, column in enumerate(labels.T) if 0 < column.sum() < len(column)]


def fit_linear(bags: Sequence[Bag], labels: Labels, cost: float, balance: str | None = None) -> Linear:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    features, columns = matrix([mapped(bag) for bag in bags])
    features = features.astype(np.float64)
    weights, bias = np.zeros((len(columns), labels.shape[1]), np.float16), np.full(labels.shape[1], -1, np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for topic in _learnable(labels) if len(columns) else ():
            fitted = LinearSVC(C=cost, class_weight=balance, dual=True, tol=0.05, random_state=0).fit(
                features, labels[:, topic]
            )
            weights[:, topic], bias[topic] = fitted.coef_[0], fitted.intercept_[0]
    used = np.abs(weights).max(axis=1, initial=0) > 0.002
    return Linear(columns[used], weights[used], bias)


def _fit_kernel(kernel: Vector, labels: Labels, cost: float) -> tuple[Vector, Vector]:
    from sklearn.svm import SVC

    weights, bias = np.zeros(labels.shape, np.float32), np.full(labels.shape[1], -1, np.float32)
    for topic in _learnable(labels):
        fitted = SVC(C=10 * cost, kernel="precomputed").fit(kernel, labels[:, topic])
        weights[fitted.support_, topic], bias[topic] = fitted.dual_coef_[0], fitted.intercept_[0]
    return weights, bias


def _cross_validate(bags: list[Bag], labels: Labels, *, exact: bool) -> dict[tuple[float, float], float]:
    """Average precision over all topics together, for each cost and kernel width."""
    from sklearn.metrics import average_precision_score

    apart = distances(bags, *matrix(bags)) if exact else None
    results = {}
    for cost, width in product(_COSTS, _WIDTHS if exact else (0.0,)):
        scores = np.zeros(labels.shape)
        for fold in range(min(_FOLDS, len(bags))):
            held = np.arange(len(bags)) % _FOLDS == fold
            if apart is None:
                model = fit_linear([bags[i] for i in np.flatnonzero(~held)], labels[~held], cost)
                scores[held] = model([mapped(bags[i]) for i in np.flatnonzero(held)])
            else:
                kernel = np.exp(-width * apart[:, ~held] / (apart.mean() + 1e-9))
                weights, bias = _fit_kernel(kernel[~held], labels[~held], cost)
                scores[held] = kernel[held] @ weights + bias
        results[cost, width] = float(average_precision_score(labels.ravel(), scores.ravel()))
    return results


@dataclass(frozen=True)
class ChiSquaredSvm:
    background: Background
    representation: str
    model: Linear  # with an exact kernel, its weights are those of the support vectors
    support: Vector  # rows of document, column and value; empty where the kernel is approximated
    width: float

    @classmethod
    def fit(
        cls,
        documents: Sequence[Document],
        labels: Labels,
        background: Background | None = None,
        representations: Sequence[str] = REPRESENTATIONS,
        exact_up_to: int = EXACT_UP_TO,
    ) -> Self:
        """The representation, cost and kernel width are chosen by cross-validation."""
        background, exact = background or Background.of(documents), len(documents) <= exact_up_to
        sample = np.random.default_rng(0).permutation(len(documents))[:_TUNING_DOCUMENTS]
        sample = sample[np.argsort(labels[sample].argmax(axis=1) + labels[sample].any(axis=1), kind="stable")]
        trials = {
            (name, *setting): precision
            for name in representations
            for setting, precision in _cross_validate(
                [background.represent(documents[i], name) for i in sample], labels[sample], exact=exact
            ).items()
        }
        name, cost, width = max(reversed(trials), key=trials.__getitem__)
        bags = [background.represent(document, name) for document in documents]
        if not exact:
            return cls(background, name, fit_linear(bags, labels, cost), np.zeros((3, 0), np.float32), 0.0)
        support, columns = matrix(bags)
        apart, cells = distances(bags, support, columns), support.tocoo()
        width /= float(apart.mean()) + 1e-9
        model = Linear(columns, *_fit_kernel(np.exp(-width * apart), labels, cost))
        return cls(background, name, model, np.array([cells.row, cells.col, cells.data], np.float32), width)

    def scores(self, documents: Sequence[Document]) -> Vector:
        bags = [self.background.represent(document, self.representation) for document in documents]
        if not self.width:
            return self.model([mapped(bag) for bag in bags])
        shape = len(self.model.weights), len(self.model.columns)
        support = sparse.csr_matrix((self.support[2], tuple(self.support[:2].astype(int))), shape)
        return np.asarray(
            np.exp(-self.width * distances(bags, support, self.model.columns)) @ self.model.weights + self.model.bias
        )
