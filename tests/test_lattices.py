import re
from collections import defaultdict
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alertd.records.lattice import Arc, Lattice
from alertd.speech import slf
from alertd.speech.lattice import best_path, confusion_network, joined, posteriors, trimmed
from alertd.speech.spotter import total_probability
from alertd.topics.documents import expected_counts, word_ids

WORDS = ["rail", "sail", "mail"]


@st.composite
def lattices(draw):
    nodes = draw(st.integers(2, 6))
    spans = [(n, n + 1) for n in range(nodes - 1)]
    spans += [
        (a, b)
        for a, b in draw(st.lists(st.tuples(st.integers(0, nodes - 1), st.integers(0, nodes - 1)), max_size=7))
        if a < b
    ]
    arcs = (
        Arc(a, b, draw(st.sampled_from(WORDS)), a, b, draw(st.floats(-2, 0)))
        for a, b in sorted(spans, key=lambda span: span[1])
    )
    return Lattice(nodes, tuple(arcs))


def enumerated(lattice):
    def paths(node):
        onward = [[i, *rest] for i, arc in enumerate(lattice.arcs) if arc.source == node for rest in paths(arc.target)]
        return [[]] if node == lattice.nodes - 1 else onward

    weights = [(path, exp(sum(lattice.arcs[i].score for i in path))) for path in paths(0)]
    return [(path, weight / sum(w for _, w in weights)) for path, weight in weights]


@given(lattices())
def test_posteriors_equal_enumeration(lattice):
    expected = [sum(share for path, share in enumerated(lattice) if i in path) for i in range(len(lattice.arcs))]
    assert posteriors(lattice) == pytest.approx(expected)


@given(lattices())
def test_the_best_path_is_the_likeliest(lattice):
    best = max(sum(lattice.arcs[i].score for i in path) for path, _ in enumerated(lattice))
    assert sum(arc.score for arc in best_path(lattice)) == pytest.approx(best)


@given(lattices())
def test_a_confusion_network_keeps_the_expected_counts(lattice):
    expected = defaultdict(float)
    for arc, share in zip(lattice.arcs, posteriors(lattice), strict=True):
        expected[word_ids(arc.word, "en")[0]] += share
    network = confusion_network(lattice)
    counts = expected_counts(network, "en")
    assert all(word.confidence + sum(share for _, share in word.rivals) < 1.01 for word in network)
    assert all(
        -0.01 < count - counts.get(word, 0) < 0.4 for word, count in expected.items()
    )  # faint rivals are dropped


def test_two_words_can_rival_one():
    arcs = (
        Arc(0, 1, "Bang", 0, 1, np.log(0.3)),
        Arc(1, 2, "Dung.", 1, 2, 0),
        Arc(0, 2, "Bandung.", 0, 2, np.log(0.5)),
        Arc(0, 2, "bandung,", 0, 2, np.log(0.2)),
    )
    (word,) = confusion_network(Lattice(3, arcs))
    assert (word.text, word.confidence, word.rivals) == ("Bandung.", 0.7, (("Bang Dung", 0.3),))


@given(lattices())
def test_slf_holds_every_arc_and_its_times_never_run_backwards(lattice):
    text = slf.render(trimmed(joined([lattice])), "a b")
    times = [float(time) for time in re.findall(r" t=([\d.]+)", text)]
    links = re.findall(r"S=(\d+) E=(\d+)", text)
    assert f"N={len(times)} L={len(links)}" in text
    assert len(links) == len(lattice.arcs)
    assert all(times[int(a)] <= times[int(b)] for a, b in links)


@given(st.integers(0, 99), st.integers(1, 4), st.integers(1, 3))
def test_a_names_probability_is_the_sum_over_its_alignments(seed, steps, tokens):
    random = np.random.default_rng(seed)
    emit, blank, finish = (
        random.random((steps, tokens)) / 2,
        random.random((steps, tokens + 1)) / 2,
        random.random(steps) / 2,
    )
    durations = random.dirichlet(np.ones(5), (steps, tokens + 1))

    def onward(step, place):
        if step >= steps:
            return float(place == tokens)
        total = finish[step] * (place == tokens)
        for move, share in enumerate(durations[step, place]):
            total += share * blank[step, place] * onward(step + max(move, 1), place)
            total += share * emit[step, place] * onward(step + move, place + 1) if place < tokens else 0
        return total

    assert total_probability(emit, blank, durations, finish) == pytest.approx(onward(0, 0))
