"""Cuts audio into blocks that end in a pause: the speech model drops words, without a sign, when cut elsewhere."""

from collections.abc import Iterable, Iterator

import numpy as np

from alertd.audio.activity import loudness, smooth
from alertd.audio.spectra import power_spectra
from alertd.records.evidence import Block
from alertd.records.units import HOP, SAMPLE_BYTES, to_frames, to_samples

SHORTEST, WINDOW, TAIL = 5.0, 15.0, 0.8  # seconds
WINDOW_BYTES, TAIL_BYTES = (to_samples(seconds) * SAMPLE_BYTES for seconds in (WINDOW, TAIL))
_LATENESS_DB = 0.5  # for each second: longer blocks cost less and give the model more context
_PAUSE = 40  # frames


def next_block(offset: int, pcm: bytes, *, final: bool) -> Block | None:
    """The block that starts at `offset`, given the audio from there on; None until there is enough of it.

    It depends on the next 15 s alone, so read sizes and restarts cannot change it.
    """
    if len(pcm) < WINDOW_BYTES:
        whole = len(pcm) - len(pcm) % SAMPLE_BYTES
        return Block(offset, offset + whole // SAMPLE_BYTES, pcm[:whole]) if final and whole else None
    decibels = loudness(power_spectra(pcm[to_samples(SHORTEST) * SAMPLE_BYTES : WINDOW_BYTES]))
    # The long average finds a real pause rather than a stop consonant; the short one finds its quietest part.
    quiet = 0.7 * smooth(decibels, _PAUSE) + 0.3 * smooth(decibels, 10)
    cost = quiet - np.linspace(0, _LATENESS_DB * (WINDOW - SHORTEST), len(quiet))
    frame = to_frames(SHORTEST) + _PAUSE // 2 + int(np.argmin(cost[_PAUSE // 2 : -to_frames(TAIL)]))
    size = frame * HOP * SAMPLE_BYTES
    return Block(offset, offset + frame * HOP, pcm[:size], pcm[size : size + TAIL_BYTES])


def cut(chunks: Iterable[bytes], offset: int = 0) -> Iterator[Block]:
    """The blocks of a finite stream, from `offset` samples into it."""
    skip, pending = offset * SAMPLE_BYTES, b""
    for chunk in chunks:
        pending += chunk[skip:]
        skip = max(0, skip - len(chunk))
        while block := next_block(offset, pending, final=False):
            yield block
            offset, pending = block.stop, pending[len(block.pcm) :]
    if block := next_block(offset, pending, final=True):
        yield block
