"""Words as they are written, and the sentences that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence

from alertd.records.evidence import Word

_EDGES = "\"'“”„‘’«»()[]{}.,;:!?¡¿…-–—"
_FULL_STOP = re.compile(r"[.!?…][\"'”’»)]*$")
_SHORTENED = re.compile(r"(?:(?:[^\W\d]\.)+|(?:Mrs?|Ms|Dr|Prof|St|Mt|Ft|Gen|Sen|Rep|Gov|Lt|Col|Sgt|Jr|Sr|vs)\.)", re.I)
LONGEST_SENTENCE = 60  # words; speech without punctuation is broken here


def bare(text: str) -> str:
    """Without the punctuation around it."""
    return text.strip(_EDGES)


def ends_sentence(text: str) -> bool:
    return bool(_FULL_STOP.search(text)) and not _SHORTENED.fullmatch(text.rsplit(maxsplit=1)[-1])


def sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for stop, word in enumerate(words, 1):
        if ends_sentence(word.text) or stop - start == LONGEST_SENTENCE or stop == len(words):
            yield words[start:stop]
            start = stop


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)
