"""Beam search over the transducer, step by step in time, giving a word lattice.

A hypothesis branches only on tokens that are likely enough, so the beam is one wide where the model is sure.
Hypotheses that begin the same word at the same step recombine: each leaves an arc to a shared node,
and the best goes on.
Each token takes its likeliest duration, at no cost, so that doubt about timing does not crowd out doubt about words.

The model can fall into a state in which it answers "blank" to clear speech, with near certainty, until the block ends.
Where the caller insists that there is speech, a hypothesis therefore pays for staying silent.
"""

from collections import defaultdict
from math import exp, log1p

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from alertd.audio.activity import Mask
from alertd.audio.spectra import Floats
from alertd.inference.shapes import BLANK
from alertd.records.lattice import Arc, Lattice
from alertd.speech.scorer import History, Scorer

WIDTH = 6
BEAM = 4.0  # in nats below the best hypothesis
_TOKENS_PER_STEP = 10
_PATIENCE = 8  # steps of speech without a token, after which each further blank has a cost
_HOLE_COST = 3.0


class _Hypothesis(Struct):
    total: float  # log probability of everything so far
    history: History
    node: int = 0  # where the unfinished word begins
    base: float = 0.0  # `total` at that node
    word: str = ""
    first: int = 0  # the word's first step, and the one after its last
    last: int = 0
    burst: int = 0  # tokens emitted without moving on


def _add(a: float, b: float) -> float:
    return max(a, b) + log1p(exp(-abs(a - b)))


class _Search:
    def __init__(self, scorer: Scorer, bias: Floats | None, insist: Mask) -> None:
        self.scorer, self.times, self.steps, self.bias = scorer, scorer.utterance.times, len(insist), bias
        self.speech_before = np.concatenate([[0], np.cumsum(insist)]).tolist()
        self.waiting: defaultdict[int, dict[tuple[int, str], _Hypothesis]] = defaultdict(dict)
        self.arcs: list[Arc] = []
        self.nodes = 1

    def run(self) -> Lattice:
        self._queue(_Hypothesis(0.0, self.scorer.start), 0)
        while (step := min(self.waiting)) < self.steps:
            floor = max(h.total for group in self.waiting.values() for h in group.values()) - BEAM
            alive = [h for h in self.waiting.pop(step).values() if h.total >= floor]
            if alive:
                self._expand(sorted(alive, key=lambda h: -h.total)[:WIDTH], step)
        for hypothesis in self.waiting[self.steps].values():
            self._close(hypothesis, self.nodes, hypothesis.total)
        return Lattice(self.nodes + 1, tuple(sorted(self.arcs, key=lambda arc: arc.target)))

    def _queue(self, hypothesis: _Hypothesis, step: int) -> None:
        """Alignments of the same letters add up."""
        group, key = self.waiting[min(step, self.steps)], (hypothesis.node, hypothesis.word)
        if twin := group.get(key):
            total = _add(twin.total, hypothesis.total)
            hypothesis = max(twin, hypothesis, key=lambda h: h.total)
            hypothesis.total = total
        group[key] = hypothesis

    def _close(self, h: _Hypothesis, node: int, total: float) -> None:
        self.arcs.append(Arc(h.node, node, h.word.strip(), self.times[h.first], self.times[h.last], total - h.base))

    def _choices(self, group: list[_Hypothesis], step: int) -> list[tuple[float, _Hypothesis, int, int]]:
        """The likeliest (total, hypothesis, token, duration), best first."""
        choices, answers = [], self.scorer.ask([h.history for h in group], step)
        for hypothesis, (scores, duration) in zip(group, answers, strict=True):
            row = scores.copy() if self.bias is None else scores + self.bias
            before = self.speech_before
            if before[step + 1] > before[step] > before[hypothesis.last] + _PATIENCE:
                row[BLANK] -= _HOLE_COST
            for token in np.flatnonzero(row >= row.max() - BEAM).tolist():
                choices.append((hypothesis.total + float(row[token]), hypothesis, token, duration))
        choices.sort(key=lambda choice: -choice[0])
        return [choice for choice in choices[: 2 * WIDTH] if choice[0] >= choices[0][0] - BEAM]

    def _expand(self, group: list[_Hypothesis], step: int) -> None:
        begun: dict[int, tuple[_Hypothesis, int]] = {}
        for total, old, token, duration in self._choices(group, step):
            if token == BLANK or old.burst >= _TOKENS_PER_STEP:
                duration = max(duration, 1)
            piece, after = self.scorer.model.pieces[token], min(step + max(duration, 1), self.steps)
            new = replace(old, total=total, history=old.history.then(token), burst=0 if duration else old.burst + 1)
            if piece.startswith(" ") and old.word:
                if token in begun:
                    leader = begun[token][0]
                    leader.total = leader.base = _add(leader.total, total)
                else:
                    leader = replace(new, node=self.nodes, base=total, word=piece, first=step, last=after)
                    begun[token] = leader, step + duration
                    self.nodes += 1
                self._close(old, leader.node, total)
                continue
            if piece:
                new.word += piece
                new.first = old.first if old.word else step
                new.last = after if piece[-1].isalnum() or not old.word else old.last  # punctuation takes no time
            self._queue(new, step + duration)
        for hypothesis, next_step in begun.values():
            self._queue(hypothesis, next_step)


def search(scorer: Scorer, bias: Floats | None = None, insist: Mask | None = None) -> Lattice:
    """`bias` is added to each token's log probability; `insist` marks steps that should yield words."""
    return _Search(scorer, bias, np.zeros_like(scorer.utterance.speech) if insist is None else insist).run()
