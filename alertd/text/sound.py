"""Rough sound keys, which bring together the spellings that a recogniser gives to one name."""

import re
from functools import lru_cache

from alertd.text.normalise import fold

_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"[\W\d_]", ""),
        ("ph", "f"),
        ("x", "ks"),
        ("t?s?ch|sh|zh|d?j", "s"),
        ("c(?=[eiy])|t[sz]|z", "s"),
        ("[cqg]", "k"),
        ("h", ""),
        ("(?<=[aeiou])w", "u"),
        ("[vw]", "f"),
        ("b", "p"),
        ("d", "t"),
        ("[aeiouy]+", "a"),
        (r"(.)\1+", r"\1"),
    )
]


@lru_cache(maxsize=50_000)
def letters(text: str) -> str:
    return _RULES[0][0].sub("", fold(text))


@lru_cache(maxsize=50_000)
def sound_key(text: str) -> str:
    """Baku and Pakou are both "paka": voicing, doubled letters and the choice of vowel are left out."""
    key = fold(text)
    for pattern, sound in _RULES:
        key = pattern.sub(sound, key)
    return key


def consonants(text: str) -> int:
    return len(sound_key(text).replace("a", ""))
