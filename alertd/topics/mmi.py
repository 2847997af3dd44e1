"""Section 4.2 of the ALERT paper: windows of characters, quantised by a codebook that is trained to maximise the mutual
information between its prototypes and the topics, then a discrete HMM for each topic.

A character is one of 32 values. Two adjacent windows are combined, so the characters that they share count twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alertd.text.embedding import Vector
from alertd.topics.documents import SYMBOLS, Bag, Document, Ids
from alertd.topics.method import Labels, matrix
from alertd.topics.word_hmm import log_ratios

WINDOW = 5  # 1 to 7
_BATCH, _STEPS, _RATE, _SHARPNESS = 1024, 300, 0.03, 2.0


def _grams(document: Document, span: int) -> Bag:
    """Each different run of `span` characters as a number, with its share of the document."""
    codes, weights = document.characters
    if len(codes) < span:
        return Bag.of({})
    runs = sliding_window_view(codes.astype(np.int64), span) @ SYMBOLS ** np.arange(span)
    ids, places = np.unique(runs, return_inverse=True)
    counts = np.log1p(np.bincount(places, sliding_window_view(weights, span).min(axis=1)))
    return Bag(ids, (counts / max(counts.sum(), 1e-9)).astype(np.float32))


def _features(grams: Ids, span: int) -> Vector:
    """One-hot characters. Doubling those within is the same as writing both windows out."""
    features = np.zeros((len(grams), span, SYMBOLS), np.float32)
    for place in range(span):
        features[np.arange(len(grams)), place, grams // SYMBOLS**place % SYMBOLS] = (
            2**0.5 if 0 < place < span - 1 else 1
        )
    return features.reshape(len(grams), -1)


def _closeness(features: Vector, prototypes: Vector) -> Vector:
    """Highest for the nearest prototype."""
    return np.asarray(features @ prototypes.T - 0.5 * (prototypes**2).sum(axis=1))


def _quantise(grams: Ids, prototypes: Vector) -> Ids:
    span = prototypes.shape[1] // SYMBOLS
    parts = (
        _closeness(_features(grams[at : at + 4096], span), prototypes).argmax(axis=1)
        for at in range(0, len(grams), 4096)
    )
    return np.concatenate([np.zeros(0, np.int64), *parts])


def _table(codes: Ids, joint: Vector, size: int) -> Vector:
    return np.stack([np.bincount(codes, column, size) for column in joint.T], axis=1).astype(np.float32)


def _information(joint: Vector) -> Vector:
    """Each row's part of the mutual information between rows and columns, in nats."""
    shares = joint / joint.sum()
    independent = shares.sum(axis=1, keepdims=True) * shares.sum(axis=0)
    return np.asarray((shares * np.log((shares + 1e-12) / (independent + 1e-12))).sum(axis=1))


def train_codebook(grams: Ids, joint: Vector, span: int, size: int, steps: int = _STEPS) -> Vector:
    """`joint` holds each run's mass under each topic.

    Prototypes start at the most telling and the commonest runs. Then two steps alternate: P(topic | prototype) is
    counted anew, and Adam moves the prototypes up the expected log P(topic | prototype) of a soft assignment. That
    expectation is the mutual information, less a constant.
    """
    random, mass = np.random.default_rng(0), joint.sum(axis=1, dtype=np.float64)
    ranks = np.minimum(np.argsort(np.argsort(-_information(joint))), 3 * np.argsort(np.argsort(-mass)))
    prototypes = _features(grams[np.argsort(ranks)[:size]], span)
    speed, energy = np.zeros_like(prototypes), np.zeros_like(prototypes)
    batches = random.choice(len(grams), (steps, _BATCH), p=mass / mass.sum())
    for step, batch in enumerate(batches):
        if step % 100 == 0:
            table = (
                _table(_quantise(grams, prototypes), joint, len(prototypes))
                + 0.05 * joint.sum(axis=0) / len(prototypes)
                + 1e-12
            )
            posteriors = np.log(table / table.sum(axis=1, keepdims=True))
        features = _features(grams[batch], span)
        soft = _SHARPNESS * _closeness(features, prototypes)
        soft = np.exp(np.maximum(soft - soft.max(axis=1, keepdims=True), -30))
        soft /= soft.sum(axis=1, keepdims=True)
        gain = (joint[batch] / mass[batch, None]).astype(np.float32) @ posteriors.T
        pull = soft * (gain - (soft * gain).sum(axis=1, keepdims=True))
        gradient = pull.T @ features - pull.sum(axis=0)[:, None] * prototypes
        speed, energy = 0.9 * speed + 0.1 * gradient, 0.99 * energy + 0.01 * gradient**2
        prototypes += _RATE * speed / (np.sqrt(energy / (1 - 0.99 ** (step + 1))) + 1e-3)
    return prototypes


@dataclass(frozen=True)
class CharacterMmi:
    prototypes: Vector
    ratios: Vector  # for each prototype and topic

    @classmethod
    def fit(cls, documents: Sequence[Document], labels: Labels, window: int = WINDOW, size: int = 3072) -> Self:
        counts, grams = matrix([_grams(document, window + 1) for document in documents])
        classes = np.column_stack([labels, ~labels.any(axis=1)]).astype(np.float32)
        # Rare topics count for more than their share, or the codebook would be spent on the common ones.
        joint = np.asarray(counts.T @ (classes / np.maximum(classes.sum(axis=0), 1) ** 0.5))
        shared = np.flatnonzero(counts.getnnz(axis=0) >= min(3, len(documents) // 10))
        prototypes = (
            train_codebook(grams[shared], joint[shared], window + 1, size).astype(np.float16).astype(np.float32)
        )
        coded = _coded(counts, grams, prototypes)
        general = np.asarray(coded.mean(axis=0)).ravel() + 1e-6
        return cls(prototypes, log_ratios(coded, labels, general, 0.9))

    def scores(self, documents: Sequence[Document]) -> Vector:
        counts, grams = matrix([_grams(document, self.prototypes.shape[1] // SYMBOLS) for document in documents])
        return np.asarray(_coded(counts, grams, self.prototypes) @ self.ratios, np.float32)


def _coded(counts: Any, grams: Ids, prototypes: Vector) -> Any:
    """Each document's shares of runs, as shares of prototypes."""
    coded = type(counts)(
        (counts.data, _quantise(grams, prototypes)[counts.indices], counts.indptr),
        (counts.shape[0], len(prototypes)),
        copy=True,
    )
    coded.sum_duplicates()
    return coded
