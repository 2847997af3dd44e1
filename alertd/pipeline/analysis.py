"""What the workers do. These are pure functions of their arguments: no database, no clock, no media paths."""

from collections.abc import Sequence

from alertd.audio.activity import audible, loudness
from alertd.audio.music import music_probability
from alertd.audio.prints import fingerprints
from alertd.audio.signal import Signal
from alertd.audio.spectra import cepstra
from alertd.pipeline.loading import embedder, ocr, speech_model
from alertd.records.evidence import Block, Brief, Evidence, NameCheck, Sound, Word
from alertd.records.stories import Content
from alertd.speech import spotter
from alertd.speech.candidates import Candidate
from alertd.speech.transcriber import Heard, transcribe
from alertd.speech.utterance import encode
from alertd.text.captions import timed_words, unrolled
from alertd.text.embedding import pooled
from alertd.text.language import guess_language
from alertd.text.words import written
from alertd.video import analysis as video


def hear(block: Block, brief: Brief) -> Heard:
    return transcribe(speech_model(brief.models), Signal.of(block), brief.language)


def _sound(signal: Signal, words: Sequence[Word]) -> Sound:
    own = signal.power[: signal.frames]
    heard = audible(loudness(own), signal.voiced[: signal.frames])
    music = music_probability(own, words) if heard.any() else 0.0
    prints = fingerprints(signal.power, signal.start, signal.frames)
    return Sound(cepstra(own).astype("<f2").tobytes(), heard.tobytes(), round(music, 3), prints)


def _captions(block: Block) -> tuple[Word, ...]:
    if any(cue.picture for cue in block.cues):
        return timed_words(
            list(unrolled(video.read_subtitle(ocr(), cue) if cue.picture else cue for cue in block.cues))
        )
    return timed_words(block.cues)


def analyse(block: Block, brief: Brief) -> Evidence:
    captions = _captions(block) if brief.captions != "ignore" else ()
    frames, readings = video.look(ocr(), block, block.pictures) if block.pictures else (None, ())
    signal = Signal.of(block) if block.pcm else None
    signal = signal if signal and signal.frames else None
    captioned = bool(captions) and (brief.captions == "instead" or not signal)
    heard = Heard(words=captions) if captioned else Heard()
    if signal and not captioned:
        heard = transcribe(speech_model(brief.models), signal, brief.language, brief.names)
    return Evidence(
        block.start,
        block.end,
        heard.words,
        heard.checks,
        embedder(brief.models).sentences(heard.words) if heard.words else (),
        captioned,
        () if captioned else captions,
        _sound(signal, heard.words) if signal else None,
        frames,
        readings,
    )


def read_texts(texts: Sequence[str], brief: Brief) -> list[Content]:
    contents = []
    for words in map(written, texts):
        language = brief.language or guess_language(word.text for word in words)
        contents.append(Content(language, "text", words, passages=pooled(embedder(brief.models).sentences(words))))
    return contents


def listen_again(block: Block, words: Sequence[Word], candidates: Sequence[Candidate], brief: Brief) -> list[NameCheck]:
    """The acoustic check, on a few seconds of stored audio whose words are known."""
    model = speech_model(brief.models)
    utterance = encode(model, Signal.of(block))
    return spotter.check(model, utterance, words, candidates, brief.language or "en") if utterance else []
