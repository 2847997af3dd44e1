from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alertd.audio import bic
from alertd.ingest import cutter
from alertd.ingest.airtime import AirClock
from alertd.ingest.spool import Spool
from alertd.records.evidence import Block
from alertd.text.words import text_of
from benchmarks.composer.voices import jingle


def two_sources(seed, change):
    random = np.random.default_rng(seed)
    return np.vstack([random.normal(0, 1, (change, 13)), random.normal(2, 3, (1200, 13))]).astype("<f2").tobytes()


@given(st.integers(0, 99), st.integers(16, 84))
def test_running_sums_give_the_papers_delta_bic(seed, place):
    features = np.random.default_rng(seed).normal(3, 2, (1000, 39))

    def cost(part):
        return len(part) / 2 * np.linalg.slogdet(np.cov(part.T, bias=True) + 1e-3 * np.eye(39))[1]

    expected = (
        cost(features[: 10 * place])
        + cost(features[10 * place :])
        - cost(features)
        + bic.PENALTY / 2 * (39 + 39 * 20) * np.log(1000)
    )
    assert bic.Moments(features).delta_bic(100, np.array([place]))[0] == pytest.approx(expected)


@settings(max_examples=15)
@given(st.integers(0, 99), st.integers(300, 4000), st.integers(50, 900))
def test_bic_finds_the_one_change_however_it_is_fed(seed, change, frames):
    cepstra, fed = two_sources(seed, change), bic.Segmenter()
    cuts = [
        cut for start in range(0, len(cepstra), 26 * frames) for cut in fed.feed(cepstra[start : start + 26 * frames])
    ]
    assert cuts == bic.Segmenter().feed(cepstra)
    assert [cut.time for cut in cuts] == [pytest.approx(change / 100, abs=0.5)]
    assert len(fed.held) <= 26 * 2000


@settings(max_examples=8)
@given(size=st.integers(1001, 900_000), restart=st.integers(0, 6))
def test_blocks_depend_on_neither_read_sizes_nor_restarts(speech, size, restart):
    whole = list(cutter.cut([speech]))
    assert (
        list(cutter.cut((speech[at : at + size] for at in range(0, len(speech), size)), whole[restart].offset))
        == whole[restart:]
    )
    assert b"".join(block.pcm for block in whole) == speech
    assert all(5 <= block.end - block.start <= 15 for block in whole[:-1])


def test_words_come_with_times_punctuation_and_confidences(engine, speech):
    heard = engine.hear(next(cutter.cut([speech])), None).result()
    assert "Good evening. A chemist from our own university has won the Nobel Prize" in text_of(heard.words)
    assert 2.5 < heard.words[0].start < 3.5
    assert all(a.start <= b.start and 0 < a.confidence <= 1 for a, b in pairwise(heard.words))


@pytest.mark.parametrize("kind", ["silence", "noise", "music"])
def test_no_words_are_invented(engine, kind):
    random = np.random.default_rng(0)
    sound = {"silence": np.zeros(200_000), "noise": random.normal(0, 0.1, 200_000), "music": jingle(12.5, random)}[kind]
    assert not engine.hear(Block(0, 200_000, (sound * 32_767).astype("<i2").tobytes()), None).result().words


def test_speech_cut_in_mid_word_leaves_no_hole(engine, speech):
    blocks = [
        Block(at // 2, at // 2 + 192_000, speech[at : at + 384_000])
        for at in range(110_000, len(speech) - 500_000, 384_000)
    ]
    assert all(len(job.result().words) >= 20 for job in [engine.hear(block, None) for block in blocks])


def test_the_spool_reads_across_its_files(tmp_path):
    spool, data = Spool(tmp_path), np.random.default_rng(0).bytes(5_000_000)
    spool.write(0, data[:77])
    spool.write(77, data[77:])
    spool.discard(2_000_000)
    assert (spool.size(), spool.reaches(5_000_000), spool.reaches(5_000_001)) == (5_000_000, True, False)
    assert spool.read(3_000_000, 9_000_000) == data[3_000_000:]


@pytest.mark.parametrize("pace", [0.9995, 1.0, 1.0005])
def test_air_time_is_anchored_anew_before_it_drifts_two_seconds(pace):
    clock, zero, anchors = AirClock(), 0.0, 0
    for elapsed in range(0, 2 * 86_400, 6):  # in bursts, as HLS comes
        if anchor := clock.observe(1e9 + elapsed + elapsed % 5 * 0.3, elapsed * pace + 20):
            zero, anchors = anchor[1] - anchor[0], anchors + 1
        assert abs(zero + elapsed * pace + 20 - (1e9 + elapsed)) < 2
    assert anchors == 1 or pace != 1
