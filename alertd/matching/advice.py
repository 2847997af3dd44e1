"""Suggests the short forms that broadcasters use for a watched name."""

from collections.abc import Iterator

from alertd.config.profiles import Interest
from alertd.text.language import zipf

_LINKS = frozenset(["of", "for", "and", "the", "de", "für", "und", "&"])
_LEGAL_FORMS = frozenset(["inc", "ltd", "plc", "corp", "corporation", "co", "gmbh", "ag", "sa", "llc", "group"])


def _short_form(term: str) -> str | None:
    words = [word.strip(",") for word in term.split() if word.lower() not in _LINKS]
    if len(words) < 2 or not all(word[:1].isupper() for word in words):
        return None
    if words[-1].lower().replace(".", "") in _LEGAL_FORMS:
        return " ".join(words[:-1])
    if len(words) == 2 or zipf(words[-1], "en") < 4:
        return words[-1] if zipf(words[-1], "en") < 4.5 else None
    return "".join(word[0] for word in words)


def short_forms(interest: Interest) -> Iterator[str]:
    watched = {term.casefold() for term in interest.mentions}
    for term in interest.mentions:
        short = _short_form(term)
        if short and short.casefold() not in watched:
            yield f'broadcasters often say only "{short}" for "{term}"; consider adding it'
