"""The words around a hit, and the alert that carries them."""

from collections.abc import Sequence
from itertools import groupby

from alertd.matching.finder import words_of
from alertd.records.alerts import MAIN, Alert, Hit, Match, Quote
from alertd.records.evidence import Word
from alertd.records.stories import Content, Story, Via
from alertd.text.words import ends_sentence, text_of

_REACH = 28  # words on each side, at most
_LEAST = 12  # words; a shorter sentence brings the next with it
_LONGEST_PART = 400  # characters
MOST_QUOTES = 3


def _extent(words: Sequence[Word], first: int, stop: int) -> tuple[int, int]:
    start, end = first, stop
    while start > max(0, first - _REACH) and not ends_sentence(words[start - 1].text):
        start -= 1
    while end < min(len(words), stop + _REACH) and (end - start < _LEAST or not ends_sentence(words[end - 1].text)):
        end += 1
    return start, end


def _quote(words: Sequence[Word], start: int, end: int, marked: set[int], at: float, via: Via) -> Quote:
    runs = groupby(range(start, end), marked.__contains__)
    parts = [(text_of(words[index] for index in run)[:_LONGEST_PART], is_hit) for is_hit, run in runs]
    before = [("…", False)] if start and not ends_sentence(words[start - 1].text) else []
    after = [("…", False)] if end < len(words) and not ends_sentence(words[end - 1].text) else []
    return Quote(at, via, (*before, *parts, *after))


def quotes(content: Content, hits: Sequence[Hit], focus: int = 0) -> tuple[Quote, ...]:
    """A quote for each of the first few sentences with a hit; without hits, the sentence at `focus`."""
    if not hits and content.words:
        return (
            _quote(
                content.words, *_extent(content.words, focus, focus + 1), set(), content.words[focus].start, content.via
            ),
        )
    found: list[Quote] = []
    shown: set[tuple[int, int]] = set()
    for hit in hits:
        if (hit.line, hit.first) not in shown and len(found) < MOST_QUOTES:
            words = words_of(content, hit.line)
            start, end = _extent(words, hit.first, hit.stop) if hit.line <= MAIN else (0, len(words))
            marked = {index for other in hits if other.line == hit.line for index in range(other.first, other.stop)}
            shown |= {(hit.line, index) for index in range(start, end)}
            found.append(_quote(words, start, end, marked, hit.at, hit.via))
    return tuple(dict.fromkeys(found))


def alert_for(story: Story, match: Match, *, ended: bool = True) -> Alert:
    quoted = quotes(story.content, match.hits, match.focus)
    at = max(story.start, quoted[0].at) if quoted else story.start
    recording = story.recording
    return Alert(
        match, recording.id, recording.channel, recording.source, at, story.aired_at(at), story.title, story.extract,
        story.start, story.end, quoted, story.id if ended else None, tuple(name for name, _ in story.topics),
        story.kind, story.repeat_of,
    )  # fmt: skip
