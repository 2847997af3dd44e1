"""Holds the archive against a query or a profile, with the matcher that live stories meet."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from alertd.archive import relisten
from alertd.archive.proposals import LIKENESS, Proposer, either, within
from alertd.archive.relisten import Listen, Relistening
from alertd.config.profiles import Interest, Profile
from alertd.matching.interests import Key, Matcher
from alertd.matching.quotes import alert_for
from alertd.records.alerts import Alert, Match, Verdict
from alertd.records.evidence import NameCheck
from alertd.records.stories import Content, Story
from alertd.speech.candidates import Candidate
from alertd.store import index, stories
from alertd.store.database import Database
from alertd.store.stories import Scope
from alertd.text.query import Or, Query, Term, parse

Judge = Callable[[Content], Mapping[Key, Sequence[Verdict]]]
GONE, UNASKED = "its audio is no longer kept", "its audio was not checked"
_SOUNDS_LIKE, _UNCONFIRMED = 0.82, 0.45  # the likeness at which a spelling counts without its audio, and for how much
_AT_ONCE = 4


@dataclass(frozen=True)
class Result:
    story: Story
    alerts: list[Alert]
    caveat: str | None = None  # why a hit rests on its spelling alone


def _guessed(story: Story, candidates: Sequence[Candidate]) -> Story:
    words = story.content.words
    checks = [
        NameCheck(c.spelling, c.heard, words[c.first].start, words[c.stop - 1].end, _UNCONFIRMED)
        for c in candidates
        if c.likeness >= _SOUNDS_LIKE
    ]
    return replace(story, content=replace(story.content, checks=(*story.content.checks, *checks)))


def _wanted(interest: Interest) -> Query:
    """What must be present."""
    aliases = [Term(alias) for others in interest.sounds_like.values() for alias in others]
    return Or((*(map(Term, interest.mentions) if interest.mentions else [parse(interest.query or "")]), *aliases))


@dataclass
class Search:
    """With `listen`, names that were never watched are checked against the stored audio."""

    db: Database
    matcher: Matcher
    scope: Scope
    listen: Listen | None = None
    judge: Judge = lambda _: {}

    @classmethod
    def of(
        cls, db: Database, query: str, scope: Scope, listen: Listen | None = None, sensitivity: str = "normal"
    ) -> Search:
        parse(query)  # so that a mistake is reported as the parser words it
        interest = Interest.model_validate(
            {"name": "search", "query": query, "adverts": True, "sensitivity": sensitivity}
        )
        return cls(db, Matcher([Profile.model_construct(email="", interests=(interest,))]), scope, listen)

    def expression(self, *, sound_alikes: bool = True) -> str | None:
        """None if some interest needs no word to be present, so that every story must be looked at."""
        likeness = LIKENESS if self.listen else _SOUNDS_LIKE
        interests, propose = self.matcher.interests.values(), Proposer(self.db, likeness if sound_alikes else None)
        if (
            not all(interest.terms for interest in interests)
            or sum(len(interest.terms) for interest in interests) > 300
        ):
            return None
        return within(either(propose(_wanted(interest)) for interest in interests), self.scope.channels)

    def _candidates(self, before: str | None) -> Iterator[Story]:
        low, high = self.scope.numbers
        high = min(high, stories.number_of(self.db, before or "") or high)
        expression = self.expression()
        numbers = index.matching(self.db, expression, low, high) if expression else stories.numbers(self.db, low, high)
        return (
            story for number in numbers if (story := stories.by_number(self.db, number)) and self.scope.holds(story)
        )

    def _match(self, story: Story) -> list[Match]:
        return [match for match in self.matcher.match(story, self.judge(story.content)) if not match.held_back]

    def _begin(self, story: Story) -> tuple[list[Match], Relistening]:
        matches = self._match(story)
        pending = relisten.unchecked(story, self.matcher.names) if len(matches) < len(self.matcher.interests) else []
        return matches, relisten.begin(self.db, story, pending, self.listen) if self.listen else Relistening(
            story, [], pending
        )

    def _finish(self, matches: list[Match], work: Relistening) -> Result | None:
        story, caveat = work.finish(self.db), None
        matches = self._match(story) if work.jobs else matches
        if work.impossible and len(guesses := self._match(_guessed(story, work.impossible))) > len(matches):
            matches, caveat = guesses, GONE if self.listen else UNASKED
        return Result(story, [alert_for(story, match) for match in matches], caveat) if matches else None

    def results(self, before: str | None = None) -> Iterator[Result]:
        """Newest first, from the story after `before`."""
        candidates = self._candidates(before) if self.matcher.interests else iter(())
        while started := [self._begin(story) for story in islice(candidates, _AT_ONCE)]:
            yield from filter(None, (self._finish(*entry) for entry in started))

    def estimate(self, since: float, step: int, count: int) -> list[int]:
        """Stories in which the words occur, for each of some periods, from the index alone."""
        low, width = stories.number_at(since), stories.number_at(step) - stories.number_at(0)
        found = index.counts(
            self.db,
            self.expression(sound_alikes=False) or "",
            low,
            min(low + width * count, self.scope.numbers[1]),
            width,
        )
        return [found.get(period, 0) for period in range(count)]
