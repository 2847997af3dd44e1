"""The one normaliser, for speech, screen and query text: written words in, comparable pieces out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from text_to_num import Token, find_numbers

from alertd.text.language import stem

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_MARKS = str.maketrans("’‘ʼ`´", "'''''", "\u00ad\u200b\u200c\u200d\ufeff")
_POSSESSIVE = re.compile(r"(?<=[\w.])'s\b", re.I)
_ELISION = re.compile(r"\b([cdjlmnst]|\w*qu|\w*ll|un)'(?=\w)", re.I)
_DOTTED = re.compile(r"\b(?:[^\W\d_]\.)+[^\W\d_]\b")
_PIECE = re.compile(r"\d+(?:[.,]\d+)*(?:(?:st|nd|rd|th|s)\b)?|[^\W\d_]+(?:\+\+|#)?|[&%]")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,]\d{3})+")
_NUMBER_LANGUAGES = frozenset(["de", "en", "es", "fr", "it", "nl", "pt"])


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, a part of a hyphenated word, or a number."""

    written: str
    plain: str  # lower case, without accents: muller
    spelled: str  # with umlauts spelled out: mueller
    key: str  # what it is indexed by: its stem
    number: str | None  # in digits, if it is a number word


class _NumberToken(Token):  # type: ignore[misc]
    def __init__(self, text: str) -> None:
        self._text = text.lower()

    def text(self) -> str:
        return self._text


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _numbers(words: Sequence[str], language: str) -> list[tuple[int, int, str]]:
    if language not in _NUMBER_LANGUAGES:
        return []
    return [(n.start, n.end, n.text.rstrip(".")) for n in find_numbers([_NumberToken(w) for w in words], language, 0)]


def piece(written: str, language: str) -> Piece:
    if written[0].isdigit():
        digits = re.sub("[.,]", "", written) if _THOUSANDS.fullmatch(written) else written.lower().replace(",", ".")
        return Piece(written, digits, digits, digits, None)
    plain, numbers = fold(written) or written, _numbers([written], language)
    spelled = fold(written.lower().translate(_UMLAUTS))
    return Piece(written, plain, spelled, stem(plain, language), numbers[0][2] if numbers else None)


@lru_cache(maxsize=50_000)
def pieces(text: str, language: str) -> tuple[Piece, ...]:
    """`COVID-19's` is COVID and 19, `U.S.` is US, `O'Brien` is OBrien and, in French, `l'Union` is l and Union."""
    text = _POSSESSIVE.sub("", unicodedata.normalize("NFKC", text.translate(_MARKS)))
    if language in ("fr", "it"):
        text = _ELISION.sub(r"\1 ", text)
    text = _DOTTED.sub(lambda letters: letters[0].replace(".", "").upper(), text).replace("'", "")
    return tuple(piece(part, language) for part in _PIECE.findall(text))


@lru_cache(maxsize=10_000)
def joined(parts: tuple[Piece, ...], language: str) -> Piece:
    """The pieces as one: `e-mail` is also "email"."""
    return piece("".join(part.written for part in parts), language)


def compounds(sequence: Sequence[Piece], language: str) -> Iterator[tuple[int, int, Piece]]:
    """Stretches that can also be written as one piece: numbers in words, years said in pairs, letters spelled out."""
    numbers: list[tuple[int, int, str]] = []
    if any(part.number for part in sequence):
        numbers = _numbers([part.written for part in sequence], language)
    for (start, stop, digits), following in zip(numbers, [*numbers[1:], None], strict=False):
        if digits in ("19", "20") and following and following[0] == stop and re.fullmatch(r"\d\d", following[2]):
            yield start, following[1], piece(digits + following[2], language)
        yield start, stop, piece(digits, language)
    start = 0
    for is_letter, group in groupby(sequence, lambda part: len(part.written) == 1 and part.written.isupper()):
        letters = tuple(group)
        if is_letter and len(letters) > 1:
            yield start, start + len(letters), joined(letters, language)
        start += len(letters)
