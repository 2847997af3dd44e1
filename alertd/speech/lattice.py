"""Posteriors, best paths and confusion networks of word lattices."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import exp, inf

import numpy as np
from msgspec.structs import replace

from alertd.records.evidence import Word
from alertd.records.lattice import Arc, Lattice
from alertd.text.words import bare

_LEAST_RIVAL = 0.02


def posteriors(lattice: Lattice) -> list[float]:
    """For each arc, the probability that the path takes it, by forward-backward."""
    forward, backward = [-inf] * lattice.nodes, [-inf] * lattice.nodes
    forward[0] = backward[-1] = 0.0
    for arc in lattice.arcs:
        forward[arc.target] = float(np.logaddexp(forward[arc.target], forward[arc.source] + arc.score))
    for arc in reversed(lattice.arcs):
        backward[arc.source] = float(np.logaddexp(backward[arc.source], backward[arc.target] + arc.score))
    return [exp(forward[arc.source] + arc.score + backward[arc.target] - forward[-1]) for arc in lattice.arcs]


def best_path(lattice: Lattice) -> list[Arc]:
    best: dict[int, tuple[float, Arc | None]] = {0: (0.0, None)}
    for arc in lattice.arcs:
        if arc.source in best and (score := best[arc.source][0] + arc.score) > best.get(arc.target, (-inf,))[0]:
            best[arc.target] = score, arc
    path, node = [], lattice.nodes - 1
    while step := best[node][1]:
        path.append(step)
        node = step.source
    return path[::-1]


def trimmed(lattice: Lattice) -> Lattice:
    """Without the arcs that lead nowhere, and their nodes."""
    arcs = [arc for arc, posterior in zip(lattice.arcs, posteriors(lattice), strict=True) if posterior > 0]
    number = {node: index for index, node in enumerate(sorted({0, *(arc.target for arc in arcs)}))}
    return Lattice(len(number), tuple(replace(a, source=number[a.source], target=number[a.target]) for a in arcs))


def joined(lattices: Iterable[Lattice]) -> Lattice:
    """One after the other."""
    arcs: list[Arc] = []
    last = 0
    for lattice in lattices:
        arcs += [replace(arc, source=arc.source + last, target=arc.target + last) for arc in lattice.arcs]
        last += lattice.nodes - 1
    return Lattice(last + 1, tuple(arcs))


def confusion_network(lattice: Lattice) -> list[Word]:
    """A slot for each word of the best path. Every path is cut into those slots by its words' times."""
    pivots = [arc for arc in best_path(lattice) if bare(arc.word)]
    if not pivots:
        return []
    borders = [(a.end + b.start) / 2 for a, b in pairwise(pivots)]
    own = {(arc.source, arc.target, arc.word): slot for slot, arc in enumerate(pivots)}
    members: list[list[tuple[Arc, float]]] = [[] for _ in pivots]
    through: defaultdict[int, float] = defaultdict(float)
    for arc, posterior in zip(lattice.arcs, posteriors(lattice), strict=True):
        if posterior > 0:
            slot = own.get((arc.source, arc.target, arc.word), bisect(borders, (arc.start + arc.end) / 2))
            members[slot].append((arc, posterior))
            through[arc.target] += posterior
    return [_slot(pivot, _readings(arcs, through)) for pivot, arcs in zip(pivots, members, strict=True)]


def _readings(arcs: Sequence[tuple[Arc, float]], through: dict[int, float]) -> dict[str, float]:
    """The probability of each sequence of words that a path can take within one slot."""
    arrived: defaultdict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    goes_on: defaultdict[int, float] = defaultdict(float)
    for arc, posterior in arcs:
        share = posterior / through.get(arc.source, 1.0)
        goes_on[arc.source] += share
        for text, mass in arrived[arc.source].items():
            arrived[arc.target][f"{text} {bare(arc.word)}".strip()] += mass * share
        arrived[arc.target][bare(arc.word)] += posterior - share * sum(arrived[arc.source].values())
    readings: defaultdict[str, float] = defaultdict(float)
    for node, texts in arrived.items():
        for text, mass in texts.items():
            readings[text] += mass * (1 - goes_on[node])
    return readings


def _slot(pivot: Arc, readings: dict[str, float]) -> Word:
    """Readings that differ only in case are one."""
    best = bare(pivot.word)
    spelling = {text.lower(): text for text in [*sorted(readings, key=readings.__getitem__), best]}
    totals: defaultdict[str, float] = defaultdict(float)
    for text, mass in readings.items():
        totals[spelling[text.lower()]] += mass
    confidence = min(totals.pop(best, 0.0), 1.0)
    rivals = [(text, round(mass, 3)) for text, mass in totals.items() if text and mass >= _LEAST_RIVAL]
    rivals.sort(key=lambda rival: -rival[1])
    return Word(pivot.word, round(pivot.start, 2), round(pivot.end, 2), round(confidence, 3), tuple(rivals))
