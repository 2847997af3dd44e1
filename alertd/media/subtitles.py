"""Subtitle files, read and written."""

import html
from collections.abc import Iterator, Sequence

import pysubs2

from alertd.records.errors import InputError
from alertd.records.evidence import Cue, Word
from alertd.text.words import ends_sentence, text_of

_LINE = 74  # characters in a cue


def parse(text: str, kind: str | None = None) -> list[Cue]:
    try:
        events = pysubs2.SSAFile.from_string(text, kind)
    except pysubs2.exceptions.Pysubs2Error as error:
        raise InputError(f"not subtitles: {error}") from error
    cues = (Cue(event.start / 1000, event.end / 1000, html.unescape(event.plaintext).strip()) for event in events)
    return sorted((cue for cue in cues if cue.text), key=lambda cue: cue.start)


def _lines(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for stop, word in enumerate(words, 1):
        last = stop == len(words)
        if (
            last
            or ends_sentence(word.text)
            or words[stop].start - word.end > 1.5
            or len(text_of(words[start : stop + 1])) > _LINE
        ):
            yield words[start:stop]
            start = stop


def render(words: Sequence[Word], kind: str, zero: float = 0.0) -> str:
    """As `vtt` or `srt`, with times counted from `zero`."""
    file = pysubs2.SSAFile()
    for line in _lines(words):
        start, end = (max(0, round(1000 * (time - zero))) for time in (line[0].start, line[-1].end))
        text = text_of(line).translate(str.maketrans("{}\\", "()/"))  # the library would read these as its own markup
        text = html.escape(text, quote=False) if kind == "vtt" else text.replace("<", "‹").replace(">", "›")
        file.append(pysubs2.SSAEvent(start=start, end=max(end, start + 1), text=text))
    return file.to_string(kind)
