"""Checks names that were not watched at the time against the stored audio."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from msgspec.structs import replace

from alertd.records.errors import InputError
from alertd.records.evidence import Block, NameCheck, Word
from alertd.records.stories import Story
from alertd.records.units import SAMPLE_BYTES, to_samples
from alertd.speech import candidates
from alertd.speech.candidates import Candidate
from alertd.store import media, stories
from alertd.store.database import Database

#: Starts the acoustic check of some candidates among some words, in a language.
Listen = Callable[[Block, Sequence[Word], Sequence[Candidate], str], Future[list[NameCheck]]]
_BEFORE, _AFTER, _LONGEST = 3.0, 1.5, 12.0  # seconds


def unchecked(story: Story, names: tuple[str, ...]) -> list[Candidate]:
    content = story.content
    if content.via != "speech":
        return []
    proposed = candidates.propose(content.words, candidates.index(names), content.language)

    def is_done(candidate: Candidate) -> bool:
        start, end = content.words[candidate.first].start, content.words[candidate.stop - 1].end
        return any(c.spelling == candidate.spelling and c.start <= end and start <= c.end for c in content.checks)

    return sorted(
        (candidate for candidate in proposed if not is_done(candidate)), key=lambda candidate: candidate.first
    )


def _excerpts(words: Sequence[Word], pending: Sequence[Candidate]) -> Iterator[tuple[int, int, list[Candidate]]]:
    """Ranges of words that begin after the best pause nearby, each with the candidates in it."""
    rest = list(pending)
    while rest:
        time = words[rest[0].first].start
        near = [i for i in range(rest[0].first + 1) if words[i].start >= time - _BEFORE]
        first = max(near[: max(1, len(near) - 2)], key=lambda i: words[i].start - words[i - 1].end if i else 9.0)
        inside = [c for c in rest if words[c.stop - 1].end <= words[first].start + _LONGEST] or rest[:1]
        last = max(c.stop for c in inside)
        stop = last + sum(word.end <= words[last - 1].end + _AFTER for word in words[last : last + 10])
        yield first, stop, [_shifted(c, first) for c in inside]
        rest = [c for c in rest if c not in inside]


def _shifted(candidate: Candidate, first: int) -> Candidate:
    return Candidate(
        candidate.spelling, candidate.first - first, candidate.stop - first, candidate.heard, candidate.likeness
    )


@dataclass
class Relistening:
    """Checks that are under way for one story."""

    story: Story
    jobs: list[Future[list[NameCheck]]]
    impossible: list[Candidate]  # their audio is gone

    def finish(self, db: Database) -> Story:
        """The story with the new checks, which are stored so that none is made twice."""
        checks = [check for job in self.jobs for check in job.result()]
        if not checks:
            return self.story
        story = replace(self.story, content=replace(self.story.content, checks=(*self.story.content.checks, *checks)))
        stories.update_content(db, story)
        return story


def begin(db: Database, story: Story, pending: Sequence[Candidate], listen: Listen) -> Relistening:
    words, work = story.content.words, Relistening(story, [], [])
    tape = media.tape(db, story.recording, story.start, story.end) if pending else None
    for first, stop, inside in _excerpts(words, pending):
        start = max(0.0, words[first].start - 0.3)
        try:
            pcm = tape.sound(start, min(words[stop - 1].end + 0.4, start + 15)) if tape else b""
        except InputError:
            pcm = b""
        if pcm:
            block = Block(to_samples(start), to_samples(start) + len(pcm) // SAMPLE_BYTES, pcm)
            work.jobs.append(listen(block, words[first:stop], inside, story.content.language))
        else:
            work.impossible += [_shifted(candidate, -first) for candidate in inside]
    return work
