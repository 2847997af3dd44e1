"""A block's sound in; its lattice, words and name checks out.

Also how the results of neighbouring blocks are joined.
"""

from collections.abc import Sequence
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from alertd.audio.music import is_speech_like
from alertd.audio.signal import Signal
from alertd.records.evidence import NameCheck, Word
from alertd.records.lattice import Lattice
from alertd.records.units import FRAME_RATE, to_frames
from alertd.speech import candidates, spotter
from alertd.speech.lattice import confusion_network, trimmed
from alertd.speech.model import SpeechModel
from alertd.speech.recogniser import SILENCE, recognise, unheard, words_heard
from alertd.speech.utterance import WAYS, Utterance, encode, mended
from alertd.text.language import guess_language
from alertd.text.sound import letters

_EARLY = 0.1  # seconds; near a block's end, the model places words at least this much too early
_GAIN = 0.5  # words; a second encoding always changes the probabilities a little
_SAME_TIME = 0.9  # how far apart two blocks may place one word


class Heard(Struct, frozen=True):
    lattice: Lattice = SILENCE
    words: tuple[Word, ...] = ()
    checks: tuple[NameCheck, ...] = ()


def _sounds_like_speech(signal: Signal, utterance: Utterance, steps: slice) -> bool:
    first, stop = (to_frames(utterance.times[step] - signal.start) for step in (steps.start, steps.stop))
    return is_speech_like(signal.power[first:stop])


def _best_hearing(model: SpeechModel, signal: Signal, language: str | None) -> tuple[Utterance, Lattice] | None:
    """Speech that has given no words is encoded again, in one way after another: none of them always helps."""
    if not (utterance := encode(model, signal)):
        return None
    lattice = recognise(model, utterance, language)
    for way in WAYS:
        holes = [hole for hole in unheard(utterance, lattice) if _sounds_like_speech(signal, utterance, hole)]
        if not holes:
            break
        again = mended(model, signal, utterance, holes, way)
        if words_heard(other := recognise(model, again, language)) > words_heard(lattice) + _GAIN:
            utterance, lattice = again, other
    return utterance, lattice


def transcribe(model: SpeechModel, signal: Signal, language: str | None, spellings: tuple[str, ...] = ()) -> Heard:
    if not (hearing := _best_hearing(model, signal, language)):
        return Heard()
    utterance, lattice = hearing[0], trimmed(hearing[1])
    end = signal.start + signal.frames / FRAME_RATE
    end = end - _EARLY if utterance.times[-1] > end + _EARLY else inf
    words = confusion_network(lattice)
    language = language or guess_language(word.text for word in words)
    proposed = candidates.propose(words, candidates.index(spellings), language)
    proposed = [c for c in proposed if words[c.first].start < end]
    return Heard(
        Lattice(lattice.nodes, tuple(arc if arc.start < end else replace(arc, word="") for arc in lattice.arcs)),
        tuple(word for word in words if word.start < end),
        tuple(spotter.check(model, utterance, words, proposed, language)),
    )


def repeated(before: Sequence[Word], words: Sequence[Word]) -> int:
    """How many of a block's first words the block before has already given, from its tail."""
    for count in (2, 1):
        pairs = list(zip(before[-count:], words, strict=False))
        if len(pairs) == count and all(
            letters(old.text) == letters(new.text) and new.start - old.start < _SAME_TIME for old, new in pairs
        ):
            return count
    return 0
