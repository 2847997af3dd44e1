"""Section 4.1 of the ALERT paper: a discrete HMM of one state for each topic, with words as its observations.

With one state, Baum-Welch has a closed form: the emissions are the topic's relative frequencies. They are smoothed with
a general-language model, and a score is the log likelihood ratio against that model, so below zero means "not this".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from alertd.text.embedding import Vector
from alertd.topics.documents import Bag, Document
from alertd.topics.method import Labels, Linear, matrix

_OWN_SHARE = 0.7  # of a topic's emissions; the rest are the general model's


def log_ratios(counts: Any, labels: Labels, general: Vector, own_share: float = _OWN_SHARE) -> Vector:
    """For each observation and topic, log P(observation | topic) - log P(observation | general language)."""
    own = np.asarray(counts.T @ labels.astype(np.float32))
    emissions = own / np.maximum(own.sum(axis=0), 1e-9)
    return np.asarray(np.log(own_share * emissions / general[:, None] + 1 - own_share), np.float32)


def observations(document: Document) -> Bag:
    """Damped counts that sum to one: a word once used is used again, which a one-state model cannot know."""
    counts = np.log1p(document.bag.values)
    return Bag(document.bag.ids, counts / max(float(counts.sum()), 1e-9))


@dataclass(frozen=True)
class WordHmm:
    ratios: Linear

    @classmethod
    def fit(cls, documents: Sequence[Document], labels: Labels, general: Bag | None = None) -> Self:
        """The general model is that of the documents, or else the one given."""
        counts, columns = matrix([observations(document) for document in documents])
        totals = np.asarray(counts.sum(axis=0)).ravel() / len(documents)
        if general:
            totals = 0.5 * totals + 0.5 * matrix([general], columns)[0].toarray()[0]
        unseen = np.float32(np.log(1 - _OWN_SHARE))
        ratios = log_ratios(counts, labels, totals + 1e-5) - unseen
        used = ratios.any(axis=1)
        return cls(Linear(columns[used], ratios[used].astype(np.float16), np.full(labels.shape[1], unseen)))

    def scores(self, documents: Sequence[Document]) -> Vector:
        return self.ratios([observations(document) for document in documents])
