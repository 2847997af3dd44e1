"""Section 5.2 of the Wu paper: word histograms from lattice posteriors, weighted by a background collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from alertd.text.embedding import Vector
from alertd.topics.documents import SCREEN, Bag, Document, Ids
from alertd.topics.method import find, matrix

#: The paper's four, then one of our own: the squares of damped counts times plain idf, with neither cut-off.
REPRESENTATIONS = ("h-hat", "f-tilde", "g-hat", "g-tilde", "uncut")
_COMMONEST, _RAREST = 200, 0.001
_STOP_WORDS = 30  # the commonest words of the background serve as the stop list


@dataclass(frozen=True)
class Background:
    """Posterior-weighted document frequencies: equation 3."""

    columns: Ids
    frequencies: Vector
    limits: Vector  # the frequency of a stop word, the upper cut-off, and the number of documents

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        counts, columns = matrix([document.bag for document in documents])
        frequencies = np.asarray(counts.minimum(1).sum(axis=0), np.float32).ravel()
        ranked = np.sort(frequencies)[::-1]
        stop, upper = (
            ranked[min(rank, len(ranked) // share)] for rank, share in ((_STOP_WORDS, 200), (_COMMONEST, 30))
        )
        return cls(columns, frequencies, np.array([stop, upper, len(documents)], np.float32))

    def frequency(self, ids: Ids) -> Vector:
        places, known = find(self.columns, ids)
        return np.asarray(self.frequencies[places] * known, np.float32)

    def rarity(self, ids: Ids) -> Vector:
        return np.asarray(np.log((self.limits[2] + 2) / (self.frequency(ids) + 1)), np.float32)

    def histogram(self, bag: Bag, representation: str) -> Bag:
        stop, upper, _ = self.limits
        frequency = self.frequency(bag.ids)
        counts = bag.values * (frequency <= stop)  # h, equation 2
        kept = counts * ((_RAREST * upper < frequency) & (frequency <= upper))  # f, equations 4 and 5
        weighted = kept * np.log(upper / np.maximum(frequency, 1e-3))  # g, equations 6 and 7
        if representation == "uncut":
            counts = (np.log1p(bag.values) * self.rarity(bag.ids)) ** 2
        values = {"f-tilde": kept, "g-hat": weighted, "g-tilde": weighted}.get(representation, counts)
        total = (weighted if representation == "g-hat" else counts).sum()
        return Bag(bag.ids[values > 0], (values[values > 0] / total).astype(np.float32))

    def represent(self, document: Document, representation: str) -> Bag:
        """Speech and screen text side by side, each normalised by itself."""
        heard, read = (self.histogram(bag, representation) for bag in document.bags)
        return Bag(np.concatenate([heard.ids, read.ids + SCREEN]), np.concatenate([heard.values, read.values / 2]))
