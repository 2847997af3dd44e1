"""Turns a query into a full-text expression that proposes every story that could match it, and few others."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from alertd.speech.candidates import Names, commonness
from alertd.store import index
from alertd.store.database import Database
from alertd.text.language import EVERYDAY, zipf
from alertd.text.normalise import Piece, pieces
from alertd.text.query import And, Near, Not, Or, Query, Term, is_positive
from alertd.text.sound import sound_key
from alertd.text.terms import Part, is_name, readings

LIKENESS = 0.75  # of a spelling in the archive to a name, for its audio to be worth checking
_EVERYDAY_LIKENESS = 0.87
_SOUNDS = "aptksflmnr"
_MOST_ALIKE, _MOST_PHRASES = 30, 48


def _quoted(key: str) -> str:
    return '"' + key.replace('"', '""') + '"'


def either(expressions: Iterable[str]) -> str:
    return "(" + " OR ".join(dict.fromkeys(expressions)) + ")"


def _both(expressions: Iterable[str]) -> str:
    return "(" + " AND ".join(dict.fromkeys(expressions)) + ")"


def _keys(part: Part) -> list[str]:
    """The index holds stems, which may be shorter than a prefix or differ from it in the last letter."""
    if not part.prefix:
        return [_quoted(key) for key in sorted(part.keys)]
    forms = {
        part.piece.plain,
        part.piece.spelled,
        part.piece.plain.replace("ue", "u").replace("oe", "o").replace("ae", "a"),
    }
    whole = [form[:length] for form in sorted(forms) for length in range(max(2, len(form) - 7), len(form))]
    return [*(_quoted(form.removesuffix("y")) + "*" for form in sorted(forms)), *map(_quoted, whole)]


def _phrases(reading: Sequence[Part]) -> list[str] | None:
    keys = [_keys(part) for part in reading]
    return [" + ".join(choice) for choice in product(*keys)] if prod(map(len, keys)) <= _MOST_PHRASES else None


def _loose(reading: Sequence[Part]) -> str:
    """Some piece of it lies off the best path."""
    return "other : " + either(key for part in reading for key in _keys(part))


def _neighbours(key: str) -> set[str]:
    """Those with a sound or two more, fewer or other at one place."""
    changes = ("", *_SOUNDS, *(sound + "a" for sound in _SOUNDS[1:]))
    return {
        key[:at] + change + key[at + gone :] for at in range(len(key) + 1) for gone in (0, 1, 2) for change in changes
    }


def _is_everyday(piece: Piece) -> bool:
    """Or its stem is."""
    return max(zipf(piece.written, "en"), zipf(piece.key, "en")) >= EVERYDAY


class Proposer:
    def __init__(self, db: Database, likeness: float | None) -> None:
        """Other spellings of a name are proposed if they have that `likeness` to it."""
        self._db, self._languages, self._likeness = db, index.languages(db) or ["en"], likeness

    def _readings(self, term: str) -> list[tuple[Part, ...]]:
        return [reading for language in self._languages for reading in readings(term, language)]

    def _as_written(self, term: str) -> str:
        ways = []
        for reading in self._readings(term):
            present, phrases = _both(either(_keys(part)) for part in reading), _phrases(reading)
            ways.append(
                _both([present, either([*phrases, _loose(reading)])]) if phrases and len(reading) > 1 else present
            )
        return either(ways)

    def _alike(self, name: str, least: float = LIKENESS) -> list[str]:
        spellings = index.spellings(self._db, _neighbours(sound_key(name)))
        ranked = (
            sorted(zip(Names([name]).likeness(spellings)[:, 0].tolist(), spellings, strict=True), reverse=True)
            if spellings
            else []
        )
        keyed = (
            (value, pieces(text, language))
            for value, text in ranked[: 5 * _MOST_ALIKE]
            if value >= least
            for language in self._languages
        )
        # The index holds stems, so a rare form of an everyday word would bring every story with that word.
        rare = [
            " + ".join(_quoted(piece.key) for piece in parts)
            for value, parts in keyed
            if parts and (value >= _EVERYDAY_LIKENESS or not all(map(_is_everyday, parts)))
        ]
        return rare[: _MOST_ALIKE * len(self._languages)]

    def _misheard(self, term: str) -> list[str]:
        """As a whole, or word by word."""
        if self._likeness is None or not is_name(term):
            return []
        words = [piece.written for piece in pieces(term, "en")]
        by_word = (
            [_both(either([self._as_written(word), *self._alike(word)]) for word in words)] if len(words) > 1 else []
        )
        return [*self._alike(term, self._likeness), *(by_word if commonness(term, "en") < 4 else [])]

    def _near(self, query: Near) -> list[str]:
        """A further condition that is cheap to state only for two terms. A word may be several pieces in the index."""
        left, right = query.parts
        if not (isinstance(left, Term) and isinstance(right, Term)):
            return []
        sides = [[_phrases(reading) for reading in self._readings(term.text)] for term in (left, right)]
        lefts, rights = ({phrase for phrases in side for phrase in phrases or ()} for side in sides)
        if any(None in side for side in sides) or len(lefts) * len(rights) > 4 * _MOST_PHRASES:
            return []
        close = [f"NEAR({a} {b}, {2 * query.distance + 4})" for a in sorted(lefts) for b in sorted(rights)]
        loose = [_loose(reading) for term in (left, right) for reading in self._readings(term.text)]
        return [either([*close, *loose, *self._misheard(left.text), *self._misheard(right.text)])]

    def __call__(self, query: Query) -> str:
        """NOT is left to the matcher: a key in the index does not prove that the word was said."""
        if isinstance(query, Term):
            return either([self._as_written(query.text), *self._misheard(query.text)])
        if isinstance(query, Not):
            raise ValueError("a query must ask for something to be present")
        parts = [self(part) for part in query.parts if is_positive(part)]
        if isinstance(query, Or):
            return either(parts)
        return _both(parts if isinstance(query, And) else [*parts, *self._near(query)])


def within(expression: str, channels: Sequence[str]) -> str:
    return (
        _both([expression, either(_quoted(index.channel_key(name)) for name in channels)]) if channels else expression
    )
