"""A confusion network as a graph of normalised pieces, and the paths through it that spell a term."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from alertd.records.evidence import Word
from alertd.text.normalise import Piece, compounds, joined, pieces
from alertd.text.terms import Part, readings

_LEAST_SKIP = 0.1  # the probability of "nothing was said" at which a phrase may pass over a word


class Edge(NamedTuple):
    """Nodes 0 to n lie between the words; nodes inside a word are negative."""

    piece: Piece
    source: int
    target: int
    first: int  # the words that it stands for
    stop: int
    reading: int  # 0 for the best word, then its rivals
    probability: float


class Occurrence(NamedTuple):
    first: int
    stop: int
    posterior: float
    on_best_path: bool


class Network:
    def __init__(self, words: Sequence[Word], language: str) -> None:
        self.words, self.language = words, language
        self.by_key: defaultdict[str, list[Edge]] = defaultdict(list)
        self._leaving: defaultdict[int, list[Edge]] = defaultdict(list)
        self._inner = count(-1, -1)
        best: list[Edge] = []
        for index, word in enumerate(words):
            best += self._add_reading(word.text, index, 0, word.confidence)
            for reading, (text, probability) in enumerate(word.rivals, 1):
                self._add_compounds(self._add_reading(text, index, reading, probability))
        self._add_compounds(best)

    def _add(self, edge: Edge) -> Edge:
        self.by_key[edge.piece.key].append(edge)
        self._leaving[edge.source].append(edge)
        return edge

    def _add_reading(self, text: str, index: int, reading: int, probability: float) -> list[Edge]:
        parts, rest = pieces(text, self.language), (index, index + 1, reading, probability)
        if len(parts) == 1:
            return [self._add(Edge(parts[0], index, index + 1, *rest))]
        if parts and " " not in text and not parts[0].plain[0].isdigit():
            self._add(Edge(joined(parts, self.language), index, index + 1, *rest))
        nodes = [index, *(next(self._inner) for _ in parts[1:]), index + 1]
        return [self._add(Edge(part, nodes[i], nodes[i + 1], *rest)) for i, part in enumerate(parts)]

    def _add_compounds(self, chain: list[Edge]) -> None:
        for start, stop, piece in compounds([edge.piece for edge in chain], self.language):
            first, last = chain[start], chain[stop - 1]
            least = min(edge.probability for edge in chain[start:stop])
            self._add(Edge(piece, first.source, last.target, first.first, last.stop, first.reading, least))

    def _following(self, node: int) -> Iterator[tuple[Edge, float]]:
        share = 1.0
        while share >= _LEAST_SKIP:
            yield from ((edge, share) for edge in self._leaving.get(node, ()))
            if not 0 <= node < len(self.words):
                return
            word = self.words[node]
            share *= 1 - word.confidence * bool(pieces(word.text, self.language)) - sum(p for _, p in word.rivals)
            node += 1

    def _paths(
        self, path: tuple[Edge, ...], probability: float, rest: Sequence[Part]
    ) -> Iterator[tuple[tuple[Edge, ...], float]]:
        if not rest:
            yield path, probability
            return
        for edge, share in self._following(path[-1].target):
            if rest[0].accepts(edge.piece):
                step = edge.probability if edge.source >= 0 else 1.0
                yield from self._paths((*path, edge), probability * share * step, rest[1:])

    def find(self, term: str) -> list[Occurrence]:
        """A stretch's posterior is the sum over the different readings of it that spell the term."""
        found: defaultdict[tuple[int, int], dict[frozenset[tuple[int, int]], float]] = defaultdict(dict)
        for head, *rest in readings(term, self.language):
            for key in self.by_key if head.prefix else head.keys:
                for edge in self.by_key.get(key, ()):
                    if head.accepts(edge.piece):
                        for path, probability in self._paths((edge,), edge.probability, rest):
                            rivals = frozenset((step.first, step.reading) for step in path if step.reading)
                            found[edge.first, path[-1].stop][rivals] = probability
        return [
            Occurrence(*span, min(1.0, sum(ways.values())), frozenset() in ways) for span, ways in sorted(found.items())
        ]
