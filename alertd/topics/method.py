"""What every topic method offers, and the linear form that most of them end in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alertd.text.embedding import Vector
from alertd.topics.documents import Bag, Document, Ids

Labels = NDArray[np.bool_]  # a row for each document and a column for each topic


class Method(Protocol):
    """A dataclass whose fields are arrays, or such dataclasses, so that it can be saved without pickling."""

    @classmethod
    def fit(cls, documents: Sequence[Document], labels: Labels) -> Self: ...

    def scores(self, documents: Sequence[Document]) -> Vector:
        """Shaped as the labels; higher is likelier."""


def find(columns: Ids, ids: Ids) -> tuple[Ids, NDArray[np.bool_]]:
    """Where each id is in sorted `columns`, and whether it is there at all."""
    places = np.minimum(np.searchsorted(columns, ids), len(columns) - 1)
    return places, columns[places] == ids if len(columns) else np.zeros(len(ids), np.bool_)


def matrix(bags: Sequence[Bag], columns: Ids | None = None) -> tuple[Any, Ids]:
    """A sparse row for each bag, over `columns` or else over all their ids."""
    ids, values = np.concatenate([bag.ids for bag in bags]), np.concatenate([bag.values for bag in bags])
    columns = np.unique(ids) if columns is None else columns
    places, known = find(columns, ids)
    rows = np.repeat(np.arange(len(bags)), [len(bag.ids) for bag in bags])
    return sparse.csr_matrix((values[known], (rows[known], places[known])), (len(bags), len(columns))), columns


@dataclass(frozen=True)
class Linear:
    columns: Ids
    weights: Any  # a row for each column and a column for each topic; sparse once stacked
    bias: Vector

    def rows(self, bag: Bag) -> tuple[Any, NDArray[np.bool_]]:
        places, known = find(self.columns, bag.ids)
        return self.weights[places[known]].astype(np.float32), known

    def __call__(self, bags: Sequence[Bag]) -> Vector:
        found = ((*self.rows(bag), bag) for bag in bags)
        return np.array([rows.T @ bag.values[known] + self.bias for rows, known, bag in found], np.float32)

    @classmethod
    def stacked(cls, parts: Sequence[Linear]) -> Linear:
        """Models of one topic each as one model, which scores them all in one product."""
        weights, columns = matrix([Bag(part.columns, part.weights[:, 0].astype(np.float32)) for part in parts])
        return cls(columns, weights.T.tocsr(), np.concatenate([part.bias for part in parts]))
