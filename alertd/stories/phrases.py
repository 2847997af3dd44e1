"""The stock phrases with which broadcasters open, close and hand over, in English, German, French and Portuguese."""

import re
from functools import lru_cache

from alertd.text.words import bare, ends_sentence


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.I)


def _first(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"^\W*(?:{'|'.join(patterns)})\b", re.I)


_TEASER = _any(
    "coming up", "(?:still|just|straight|also) (?:ahead|to come)", "when we (?:come back|return|continue)", "up next",
    "after the break", "stay with us", "(?:be )?right back", "gleich bei uns", "après la pause", "a seguir",
)  # fmt: skip
_OPENER = _first(
    r"(?:and |well,? |now,? |all right,? )?(?:meanwhile|meantime|in other|elsewhere|finally|turning|also (?:to|this)\w*"
    r"|(?:on |back |over )?to \w+(?: \w+)? now|now to|we (?:begin|start|turn|have)|welcome"
    r"|good (?:morning|afternoon|evening)"
    r"|hello|new (?:to|this|at)\w*|breaking|developing|happening|here's a look"
    r"|in (?:sports?|business|the news)|more now"
    r"|let's (?:get|go|check|turn|take)|time (?:now|for)|overseas|our top)",
    r"(?:from [\w ]+, )?this is the [\w ]+ (?:report|news|programme|program|podcast)",
    "guten (?:morgen|tag|abend)|und nun|zum (?:sport|wetter|schluss)|weitere meldungen",
    "bonjour|bonsoir|dans le reste|passons|et enfin",
    "bom dia|boa (?:tarde|noite)|entretanto|no desporto",
)
_SIGN_OFF = _any(
    r"reporting", r"back to you", r"thank(?:s| you)", r"(?-i:[A-Z]{2,4}) ?\d? news", r"\w+ \w+, (?-i:[A-Z]{2,4}), \w+",
    r"I'm (?-i:[A-Z])\w+ (?-i:[A-Z])\w+(?=[.,]|$)", r"we'll (?:keep|continue|bring|have|check)",
    "berichtete|danke|vielen dank", "merci", "obrigad[oa]",
)  # fmt: skip
_HAND_OVER = _any(
    r"here's", r"reports", r"has (?:more|the|that|this|details)", r"joins? us", r"is (?:live|standing by|there)",
    "correspondent", "(?:take a )?listen", "berichtet", "reportage", "reportagem",
)  # fmt: skip
_GOES_ON = _first(
    "he|she|they|it|his|her|their|its|that|this|these|those|but|so|because|or|then|which|who|however|still|yet",
    "I|you|yes|yeah|no|oh|right|exactly|absolutely|reporter|some|many|others?|in fact|for example",
    "er|sie|aber|doch|dabei|deshalb|außerdem|il|elle|ils|mais|ele|ela|eles|mas",
)
_INDEFINITE = _first("an?|eine?|une?|uma?")


def is_teaser(text: str) -> bool:
    return bool(_TEASER.search(text))


@lru_cache(maxsize=2000)
def is_formula(text: str) -> bool:
    """A greeting, hand-over or sign-off, which says nothing of the story."""
    size = len(text.split())
    opens = _OPENER.match(text) and (size < 8 or "this is the" in text.lower())
    return size < 14 and bool(opens or any(pattern.search(text) for pattern in (_SIGN_OFF, _HAND_OVER, _TEASER)))


def cues(earlier: str, before: str, after: str) -> dict[str, float]:
    """For the gap between `before` and `after`; `earlier` is the sentence before both."""
    short = len(after.split()) < 9
    found = {
        "story_mark": after.startswith(">>>"),
        "opener": _OPENER.match(after) or _TEASER.search(after),
        "opener_before": _OPENER.match(before) and len(before.split()) < 9,
        "teaser_before": _TEASER.search(before),
        "sign_off": _SIGN_OFF.search(before),
        "sign_off_earlier": _SIGN_OFF.search(earlier),
        "sign_off_follows": _SIGN_OFF.search(after),
        "hand_over": _HAND_OVER.search(before) or before.endswith("?"),
        "hand_over_follows": short and _HAND_OVER.search(after),
        "goes_on": _GOES_ON.match(after) or bare(after)[:1].islower(),
        "unfinished": not ends_sentence(before),
        "indefinite": _INDEFINITE.match(after),
        "short_follows": short,
    }
    return {name: 1.0 for name, present in found.items() if present}
