"""What alertd knows of each language: its commonest words, its stems, and how frequent a word is."""

from collections.abc import Iterable
from functools import cache
from math import log10
from threading import local

import Stemmer

#: Those that the speech model was trained on, with the ISO 639-2 codes that broadcasters tag their tracks with.
LANGUAGES = {
    "bg": "bul", "cs": "ces cze", "da": "dan", "de": "deu ger", "el": "ell gre", "en": "eng", "es": "spa", "et": "est",
    "fi": "fin", "fr": "fra fre", "hr": "hrv", "hu": "hun", "it": "ita", "lt": "lit", "lv": "lav", "mt": "mlt",
    "nl": "nld dut", "pl": "pol", "pt": "por", "ro": "ron rum", "ru": "rus", "sk": "slk slo", "sl": "slv", "sv": "swe",
    "uk": "ukr",
}  # fmt: skip
EVERYDAY = 3.5  # the Zipf frequency from which a word is seldom a misheard name
RARE = 2.5  # the Zipf frequency given to any word rarer than one in a million

_FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "the and of to is that for with was has are it he they this from have on",
        "de": "der die und das ist nicht mit von den ein eine zu für auf sich im dem auch",
        "fr": "le les et est une du dans pour qui pas sur au avec ce sont de la des",
        "pt": "o os não uma do da em com para é no na que de dos foi ao e",
        "es": "el los las y una del en con por para que de la se es su al como",
        "it": "il di che è non per una della con gli del la sono nel ha e le anche",
        "nl": "het een van en de dat is niet op voor met zijn te ook aan er bij wordt",
    }.items()
}
_stemmers = local()  # a stemmer must not be shared between threads


def guess_language(words: Iterable[str]) -> str:
    """For material whose language was not given. English unless another's function words clearly outnumber its own."""
    lowered = [word.lower() for word in words]
    counts = {language: sum(map(own.__contains__, lowered)) for language, own in _FUNCTION_WORDS.items()}
    counts["en"] += 1
    return max(counts, key=counts.__getitem__)


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    language = "sh" if language == "hr" else language
    return wordfreq.get_frequency_dict(language, "small") if language in wordfreq.available_languages("small") else {}


def zipf(word: str, language: str) -> float:
    """log10 of a word's occurrences in a billion: 7.7 for "the", 4.6 for "bush", 3 for "Baku"."""
    frequency = _frequencies(language).get(word.casefold())
    return 9 + log10(frequency) if frequency else RARE


def stem(word: str, language: str) -> str:
    if not hasattr(_stemmers, language):
        try:
            setattr(_stemmers, language, Stemmer.Stemmer(language).stemWord)
        except KeyError:  # Snowball lacks this language
            setattr(_stemmers, language, str)
    return str(getattr(_stemmers, language)(word))
