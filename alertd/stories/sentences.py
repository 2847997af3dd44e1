"""Sentences, put together from the parts that blocks give."""

import numpy as np
from msgspec import Struct

from alertd.audio.spectra import CEPSTRA
from alertd.records.evidence import Evidence, Passage, Sound
from alertd.records.units import to_frames
from alertd.text.embedding import Vector, mean, pack
from alertd.text.words import text_of


class Sentence(Struct, frozen=True, array_like=True):
    start: float
    end: float
    text: str
    passage: Passage  # its words are counted from the start of the recording
    voice: bytes  # the number of its frames of speech, and the sums of their cepstra and of the squares; or empty
    music: float

    @property
    def size(self) -> int:
        return self.passage.stop - self.passage.first


def _voice(sound: Sound, start: float, end: float) -> bytes:
    span = slice(max(0, to_frames(start)), to_frames(end))
    frames = np.frombuffer(sound.cepstra, "<f2").reshape(-1, CEPSTRA)[span].astype(np.float32)
    frames = frames[np.frombuffer(sound.audible, np.bool_)[span]]
    return np.concatenate([[len(frames)], frames.sum(axis=0), (frames**2).sum(axis=0)]).astype("<f4").tobytes()


def _sums(sentences: list[Sentence]) -> Vector:
    return sum((np.frombuffer(s.voice, "<f4") for s in sentences if s.voice), np.zeros(1 + 2 * CEPSTRA, np.float32))


def voice_of(sentences: list[Sentence]) -> Vector | None:
    """Means and log deviations of the cepstra, scaled so that about 1 lies between two speakers.

    Loudness is left out.
    """
    sums = _sums(sentences)
    if sums[0] < 100:
        return None
    means, squares = sums[1:].reshape(2, CEPSTRA)[:, 1:] / sums[0]
    deviations = np.sqrt(np.maximum(squares - means**2, 1e-3))
    return np.concatenate([means * _LIFTER, np.log(deviations)]).astype(np.float32)


_LIFTER = 0.12 * np.sqrt(np.arange(1, CEPSTRA))  # about one over each coefficient's deviation within a voice


def from_evidence(evidence: Evidence, skipped: int, counted: int) -> list[Sentence]:
    """Without the block's first `skipped` words; `counted` words came before."""
    found = []
    for part in evidence.sentences:
        if words := evidence.words[max(part.first, skipped) : part.stop]:
            first, start, end = counted + max(part.first - skipped, 0), words[0].start, words[-1].end
            sound = evidence.sound
            voice = _voice(sound, start - evidence.start, end - evidence.start) if sound else b""
            passage = Passage(first, first + len(words), part.vector)
            found.append(Sentence(start, end, text_of(words), passage, voice, sound.music if sound else 0.0))
    return found


def join(a: Sentence, b: Sentence) -> Sentence:
    passage = Passage(a.passage.first, b.passage.stop, pack(mean([a.passage, b.passage])))
    voice = _sums([a, b]).tobytes() if a.voice or b.voice else b""
    music = (a.music * a.size + b.music * b.size) / (a.size + b.size)
    return Sentence(a.start, b.end, f"{a.text} {b.text}", passage, voice, music)
