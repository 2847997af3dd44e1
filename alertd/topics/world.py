"""What news in general looks like: the background against which a user's subject stands out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from alertd.inference import files
from alertd.inference.trained import shipped
from alertd.text.embedding import Vector, unit
from alertd.topics.documents import Bag, Document, Ids, expected_counts, word_ids
from alertd.topics.method import matrix
from alertd.topics.tfidf import Background

PAIR = 1 << 33  # added to the ids of pairs of words
_LEAD_WORDS, _LEAD_WEIGHT = 50, 2.0
_AXES, _CLUSTERS, _PER_CLUSTER, _RELATED = 160, 400, 6, 60


@dataclass(frozen=True)
class Features:
    """What every subject's model reads, worked out once for a story."""

    words: Bag  # a histogram
    shares: Bag  # as the word HMM takes them
    vector: Vector


@dataclass(frozen=True)
class World:
    background: Background
    centre: Vector  # the mean embedding
    axes: Vector  # the main directions of embeddings
    vocabulary: Ids
    meanings: Vector  # for each of those words, the mean embedding of the texts that use it, along `axes`
    typical_counts: Ids  # rows of story, word and count: each typical story is a blend of similar news items
    typical_vectors: Vector

    @classmethod
    def fit(cls, documents: Sequence[Document]) -> Self:
        from sklearn.cluster import MiniBatchKMeans

        background, vectors = Background.of(documents), np.array([document.vector for document in documents])
        centre = vectors.mean(axis=0)
        centred = unit(vectors - centre)
        axes = np.linalg.svd(centred, full_matrices=False)[2][:_AXES]
        vocabulary = background.columns[background.frequencies >= 3]
        weights = matrix([background.histogram(document.bag, "uncut") for document in documents], vocabulary)[0].sqrt()
        meanings = np.asarray(weights.T @ (centred @ axes.T) / (np.asarray(weights.sum(axis=0)).T + 0.5))
        clusters = MiniBatchKMeans(_CLUSTERS, random_state=0, n_init=1).fit_predict(centred)
        blends = [np.flatnonzero(clusters == cluster)[:_PER_CLUSTER].tolist() for cluster in np.unique(clusters)]
        counts = [
            (story, word, round(count))
            for story, blend in enumerate(blends)
            for word, count in expected_counts([word for i in blend for word in documents[i].words], "en").items()
        ]
        typical = unit(np.array([vectors[blend].mean(axis=0) for blend in blends]))
        return cls(
            background, centre, _coarse(axes), vocabulary, _coarse(meanings), np.array(counts).T, _coarse(typical)
        )

    def _features(self, counts: Bag, weighted: Bag, vector: Vector) -> Features:
        damped = np.log1p(counts.values)
        shares = Bag(counts.ids, damped / max(float(damped.sum()), 1e-9))
        return Features(self.background.histogram(weighted, "uncut"), shares, unit(vector - self.centre))

    def features(self, document: Document) -> Features:
        """News leads with its subject, so early words count for more. Pairs of telling words count as words."""
        counts = dict(zip(document.bag.ids.tolist(), document.bag.values.tolist(), strict=True))
        for place, word in enumerate(document.words[: 4 * _LEAD_WORDS]):
            for number in word_ids(word.text, document.language):
                counts[number] += _LEAD_WEIGHT * word.confidence * 0.5 ** (place / _LEAD_WORDS * 1.44)
        ids = [number for word in document.words for number in word_ids(word.text, document.language)]
        for first, second in pairwise(ids):
            if first not in self._stop_words and second not in self._stop_words:
                pair = PAIR + (first * 1_000_003 + second) % 2**32
                counts[pair] = counts.get(pair, 0.0) + 0.8
        return self._features(document.bag, Bag.of(counts), document.vector)

    @cached_property
    def _stop_words(self) -> frozenset[int]:
        return frozenset(self.background.columns[self.background.frequencies >= self.background.limits[0]].tolist())

    @cached_property
    def typical(self) -> list[Features]:
        story, word, count = self.typical_counts
        bags = [
            Bag(word[story == number], count[story == number].astype(np.float32))
            for number in range(len(self.typical_vectors))
        ]
        return [self._features(bag, bag, vector) for bag, vector in zip(bags, self.typical_vectors, strict=True)]

    def related(self, vector: Vector) -> Bag:
        """The words that texts with this centred embedding use, with weights of length one."""
        closeness = self.meanings @ (self.axes @ vector)
        best = np.argsort(-closeness)[: _RELATED + 1]
        ids = self.vocabulary[best[:-1]]
        return Bag(ids, unit((closeness[best[:-1]] - closeness[best[-1]]) * np.log(2 + self.background.frequency(ids))))


def _coarse(values: Vector) -> Vector:
    """To steps that half precision holds exactly, so that the model file is small."""
    return (np.round(values * 256) / 256).astype(np.float32)


@cache
def shipped_world() -> World:
    return files.load(World, shipped("world.npz"))
