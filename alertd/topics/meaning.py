"""Topics from sentence embeddings, which carry over between languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from alertd.text.embedding import DIMENSIONS, Vector
from alertd.topics.documents import Document
from alertd.topics.method import Labels


@dataclass(frozen=True)
class Meaning:
    weights: Vector
    bias: Vector

    @classmethod
    def fit(cls, documents: Sequence[Document], labels: Labels, cost: float = 4.0) -> Self:
        """Rare topics are weighted up by the root of their rarity."""
        from sklearn.linear_model import LogisticRegression

        vectors = np.array([document.vector for document in documents])
        weights, bias = np.zeros((DIMENSIONS, labels.shape[1]), np.float32), np.full(labels.shape[1], -9, np.float32)
        for topic, column in enumerate(labels.T):
            if 0 < column.sum() < len(column):
                share = {False: 1.0, True: float((~column).sum() / column.sum()) ** 0.5}
                fitted = LogisticRegression(alpha=1 / cost, class_weight=share, max_iter=500).fit(vectors, column)
                weights[:, topic], bias[topic] = fitted.coef_[0], fitted.intercept_[0]
        return cls(weights, bias)

    def scores(self, documents: Sequence[Document]) -> Vector:
        return np.asarray(np.array([document.vector for document in documents]) @ self.weights + self.bias)
