"""Tells adverts and songs from news. Either label hides an alert, so each needs strong evidence."""

import re
from collections.abc import Sequence

from msgspec import Struct

from alertd.inference.trained import shipped_logistic
from alertd.records.stories import Kind
from alertd.stories.phrases import is_teaser
from alertd.stories.sentences import Sentence

MODEL = "adverts.json"
SURE = 0.95
_SUNG = (0.6, 0.4)  # the share of sung words that makes a song, and that lets one go on
_SELLING = re.compile(
    r"\b(?:call (?:now|today|us|your|\d)|1.?8\d\d|(?:ask|talk to|tell|see) your (?:doctor|dealer)|side effects|"
    r"dot com|free|save|sale|offer|order|buy|try|introducing|visit|get (?:a|your|the)|only at"
    r"|brought to you|sponsor\w*|"
    r"announcer|guarantee\w*|percent off|discount|promo code|terms|available|subscribe|download|sign up|"
    r"jetzt|kaufen|angebot|gratis|nebenwirkungen|profitez|offre|achetez|compre|oferta|grátis)\b|\w\.com\b|% off|!",
    re.I,
)
_ADDRESSING = re.compile(r"\b(?:your?|you're|du|dein\w*|ihre?|votre|vos|você|seu|sua)\b", re.I)
_REPORTING = re.compile(
    r"\b(?:said|says?|told|officials?|police|president|minister|government|report\w*|according|correspondent|news|"
    r"was|were|had|he|she|yesterday|killed|thank\w*|sagte|laut|wurde\w*|selon|déclaré|disse|segundo)\b",
    re.I,
)
_STAGED = re.compile(r"[♪♫(\[]")


def advert_cues(
    sentences: Sequence[Sentence], before: Sequence[Sentence], length: float, *, in_break: bool
) -> dict[str, float]:
    """`before` are the sentences that came just before, and `length` counts the wordless time after.

    `in_break` says that adverts came last.
    """
    text = " ".join(sentence.text for sentence in sentences)
    words = len(text.split())

    def rate(pattern: re.Pattern[str]) -> float:
        return float((100 * len(pattern.findall(text)) / (words + 15)) ** 0.5)

    found = {
        "selling": rate(_SELLING),
        "addressing": rate(_ADDRESSING),
        "reporting": rate(_REPORTING),
        "in_break": float(in_break),
        "long": min(words, 400) / 100,
        "teaser": float(is_teaser(text)),
        "after_teaser": float(any(is_teaser(sentence.text) for sentence in before)),
    }
    if not any(sentence.voice for sentence in sentences):  # adverts are captioned in their own way, or not at all
        spoken = sum(sentence.end - sentence.start for sentence in sentences)
        found |= {"staged": min(rate(_STAGED), 1.5), "uncaptioned": max(0.0, 1 - (spoken + 5) / max(length, 1)) * 3}
    return found


class Stretch(Struct, frozen=True):
    """What a segment's kind was decided on."""

    start: float
    end: float
    cues: dict[str, float]


def kind_of(sentences: Sequence[Sentence], cues: dict[str, float], previous: Kind) -> Kind:
    if sum(sentence.size * sentence.music for sentence in sentences) > _SUNG[previous == "music"] * sum(
        sentence.size for sentence in sentences
    ):
        return "music"
    occasion = cues["selling"] or cues["in_break"] or cues["after_teaser"]  # music in a report is no advert
    return "advert" if occasion and shipped_logistic(MODEL)(cues) > SURE else "story"
