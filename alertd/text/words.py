"""Words as they are written, and the sentences that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence

from alertd.records.evidence import Word

_EDGES = "\"'“”„‘’«»()[]{}.,;:!?¡¿…-–—>"
_FULL_STOP = re.compile(r"[.!?…][\"'”’»)]*$")
_SHORTENED = re.compile(r"(?:(?:[^\W\d]\.)+|(?:Mrs?|Ms|Dr|Prof|St|Mt|Ft|Gen|Sen|Rep|Gov|Lt|Col|Sgt|Jr|Sr|vs)\.)", re.I)
_PAUSE, _PAUSE_BEFORE_CAPITAL = 4.0, 0.7  # seconds
LONGEST_SENTENCE = 60  # words; speech without punctuation is broken here


def bare(text: str) -> str:
    """Without the punctuation around it."""
    return text.strip(_EDGES)


def ends_sentence(text: str) -> bool:
    return bool(_FULL_STOP.search(text)) and not _SHORTENED.fullmatch(text.rsplit(maxsplit=1)[-1])


def is_break(word: Word, following: Word) -> bool:
    """Whether a sentence ends between two words. The recogniser leaves out some full stops, so a long pause counts."""
    paused = following.start - word.end > (_PAUSE_BEFORE_CAPITAL if following.text.istitle() else _PAUSE)
    return ends_sentence(word.text) or paused or following.text.startswith(">>")


def sentences(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The index of each one's first word, and of the word after its last."""
    start = 0
    for stop, word in enumerate(words, 1):
        if stop == len(words) or stop - start == LONGEST_SENTENCE or is_break(word, words[stop]):
            yield start, stop
            start = stop


def written(text: str) -> tuple[Word, ...]:
    """The words of a text that has no times."""
    return tuple(Word(word, 0.0, 0.0) for word in text.split())


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)
