"""The one decision on story boundaries, over all the evidence that a channel has."""

from collections.abc import Sequence
from math import log

from msgspec import Struct

from alertd.inference.trained import Logistic
from alertd.stories import phrases, wording
from alertd.stories.sentences import Sentence

CONTEXT, HISTORY = 22.0, 75.0  # seconds after and before a gap that its cues are drawn from
RIVALRY = 8.0  # of boundaries closer than this, only the likeliest stands
THRESHOLD = -1.3  # log odds
_SHORT_STORY, _LAST_WORDS = 20.0, 8.0  # seconds; a sentence or two before a silence are no story
_ONE_SUBJECT = 0.75


class Gap(Struct, frozen=True):
    """Between two sentences."""

    end: float  # of the one before
    start: float  # of the one after
    cues: dict[str, float]


def sides(sentences: Sequence[Sentence], index: int) -> tuple[list[Sentence], list[Sentence]]:
    """Those before and after the gap that precedes `sentences[index]`."""
    left = [s for s in sentences[:index] if s.end > sentences[index - 1].end - HISTORY]
    return left, [s for s in sentences[index:] if s.start < sentences[index].start + CONTEXT]


def substance(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """Without greetings and sign-offs, unless there is nothing else."""
    return [sentence for sentence in sentences if not phrases.is_formula(sentence.text)] or sentences


def text_cues(left: Sequence[Sentence], right: Sequence[Sentence], language: str) -> dict[str, float]:
    found = wording.cues(substance(left), substance(right), language)
    found |= phrases.cues(left[-2].text if len(left) > 1 else "", left[-1].text, right[0].text)
    if not right[0].voice:
        found |= {"timed_text": 1.0, "text_pause": log(1 + max(0.0, min(right[0].start - left[-1].end, 30.0)))}
    return found


def is_boundary(
    model: Logistic, gap: Gap, later: Sequence[Gap], story: Sequence[Sentence], after: Sequence[Sentence]
) -> bool:
    """Whether the story so far ends here. It seldom does when it has barely begun, or when its subject goes on."""
    odds = model.odds(gap.cues)
    if odds <= THRESHOLD or any(model.odds(rival.cues) > odds for rival in later if rival.start - gap.start < RIVALRY):
        return False
    if all(phrases.is_formula(sentence.text) for sentence in story):
        return False
    odds -= 4 * max(0.0, 1 - (gap.start - substance(story)[0].start) / _SHORT_STORY)
    odds -= 5 * max(0.0, 1 - (after[-1].end - gap.start) / _LAST_WORDS)
    return odds - 10 * max(0.0, wording.similarity(story, after) - _ONE_SUBJECT) > THRESHOLD
