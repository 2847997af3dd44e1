"""What a user's term accepts: its inflections, abbreviations and other ways of being written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from alertd.text.language import stem, zipf
from alertd.text.normalise import Piece, compounds, joined, pieces

_SHORT_FORMS = {
    "st": "saint street sankt", "ste": "sainte", "mt": "mount", "ft": "fort", "dr": "doctor doktor docteur doutor",
    "prof": "professor", "mr": "mister", "jr": "junior", "sr": "senior", "gov": "governor", "sen": "senator",
    "gen": "general", "corp": "corporation", "inc": "incorporated", "ltd": "limited", "dept": "department",
    "ave": "avenue", "vs": "versus", "km": "kilometres kilometers kilometer", "&": "and und et",
    "%": "percent prozent",
}  # fmt: skip
_PAIRS = [(short, full) for short, forms in _SHORT_FORMS.items() for full in forms.split()]
_IRREGULAR = {
    "en": [("man$", "men"), ("child$", "children"), ("fe?$", "ves"), ("sis$", "ses"), ("^mouse$", "mice")],
    "pt": [("ao$", "oes"), ("ao$", "aes"), ("(?<=[aeou])l$", "is"), ("m$", "ns")],
    "fr": [("al$", "aux")],
    "de": [("(?<=in)$", "nen")],
}
_ENGLISH_ENDING = re.compile(r"(?:ing|[ie]?ed|[ie]?es|(?<!s)s)$")
_GROUP_NAME = re.compile(r"(?:ian|can|[^aeiou]i|ist|ite|crat|ander)$")  # Brazilian, Houthi, Democrat
_COMMON = 4.7  # Zipf frequency


def _uninflected(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", _ENGLISH_ENDING.sub("", word).rstrip("eyi"))


@dataclass(frozen=True, slots=True)
class Part:
    """One word of a term."""

    piece: Piece
    language: str
    prefix: bool
    others: frozenset[str]  # plain forms that it accepts as they stand
    keys: frozenset[str]  # every key that an accepted piece can have; for a prefix, none
    capitals: bool  # an acronym that is also an everyday word: US, WHO

    def accepts(self, heard: Piece) -> bool:
        own = self.piece
        if self.prefix:
            return heard.plain.startswith(own.plain) or heard.spelled.startswith(own.spelled)
        if self.capitals and not heard.written.removesuffix("s").isupper():
            return False
        if heard.plain == own.plain or heard.spelled == own.spelled or heard.plain in self.others:
            return True
        if heard.key != own.key:
            return False
        if own.written.islower():
            return self.language != "en" or _uninflected(heard.plain) == _uninflected(own.plain)
        return self._declined(heard)

    def _declined(self, heard: Piece) -> bool:
        """A name takes its language's endings, but is never cut down, nor turned into an ordinary word."""
        own = self.piece.plain
        if self.language != "en":
            return not heard.written.islower() and len(heard.plain) >= len(own)
        # "Vaccine" is an ordinary word typed with a capital. "Bush" is not: it is far commoner than its plural.
        plural = heard.written.islower() and heard.plain in (own + "s", own + "es", own[:-1] + "ies")
        return plural and zipf(heard.plain, "en") > max(zipf(own, "en") - 0.6, 3)


def _part(piece: Piece, language: str, *, prefix: bool = False, ends_phrase: bool = False) -> Part:
    plain, acronym = piece.plain, piece.written.isupper() and len(piece.written) > 1
    others = {b for a, b in _PAIRS if a == plain} | {a for a, b in _PAIRS if b == plain}
    if piece.written.islower() or language == "de":
        others |= {re.sub(ending, plural, plain) for ending, plural in _IRREGULAR.get(language, ())}
    if not plain[0].isdigit() and (language == "de" or ends_phrase or acronym or _GROUP_NAME.search(plain)):
        others.add(plain + "s")
    forms = {piece.spelled, re.sub("(?<=[aou])e", "", plain), *others}
    keys = {piece.key, *(stem(form, language) for form in forms)}
    capitals = acronym and len(plain) <= 4 and zipf(plain, language) > _COMMON
    return Part(piece, language, prefix, frozenset(others), frozenset(() if prefix else keys), capitals)


@lru_cache(maxsize=50_000)
def readings(term: str, language: str) -> tuple[tuple[Part, ...], ...]:
    """Each sequence of pieces that counts as the term: as typed, with numbers in digits, and run together."""
    typed, prefix = pieces(term, language), term.endswith("*")
    if not typed:
        return ()
    ways = [typed]
    for start, stop, compound in compounds(typed, language):
        ways.append((*typed[:start], compound, *typed[stop:]))
    if len(typed) > 1 and not typed[0].plain[0].isdigit():
        ways.append((joined(typed, language),))
    return tuple(
        (
            *(_part(piece, language) for piece in way[:-1]),
            _part(way[-1], language, prefix=prefix, ends_phrase=len(way) > 1),
        )
        for way in dict.fromkeys(ways)
    )


def is_name(term: str) -> bool:
    """Whether the speech model might misspell it, so that it is worth asking the audio."""
    letters = sum(map(str.isalpha, term))
    if letters < 4 or term.endswith("*") or any(map(str.isdigit, term)) or len(term.split()) > 4:
        return False
    return not term.islower() or any(zipf(part.written, "en") < 3 for part in pieces(term, "en"))
