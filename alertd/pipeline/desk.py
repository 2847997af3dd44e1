"""Where finished stories meet the profiles: topics, matches, repeats, and the alerts and outbox rows that follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2s
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from alertd.delivery import policy
from alertd.matching.interests import Matcher
from alertd.matching.quotes import alert_for
from alertd.matching.subjects import TopicJudge
from alertd.records.alerts import Alert, Match, Outcome
from alertd.records.stories import Recording, Segment, Story
from alertd.store import alerts, prints, recordings, stories
from alertd.store.database import Database
from alertd.stories import repeats


def placed(db: Database, recording: Recording, segment: Segment) -> Story:
    identity = repr((recording.key, segment.start, segment.title if segment.kind == "ticker" else ""))
    name = blake2s(identity.encode(), digest_size=8).hexdigest()
    aired = recordings.air_time(db, recording.id, segment.start)
    return Story(
        name,
        recording,
        segment.start,
        segment.end,
        segment.content,
        segment.kind,
        segment.title,
        segment.extract,
        aired,
    )


@dataclass
class Desk:
    matcher: Matcher
    topics: TopicJudge
    zone: ZoneInfo
    clock: Callable[[], float]
    mode: Literal["preview", "send", "live"] = "preview"
    explain: bool = False

    def judge(self, story: Story) -> Outcome:
        """Needs no database, so no transaction is open meanwhile."""
        topics, verdicts = self.topics.judge(story.content, explain=self.explain)
        ranked = sorted(
            ((name, round(verdict.score, 3)) for name, verdict in topics.items()), key=lambda topic: -topic[1]
        )
        story = replace(story, topics=tuple(topic for topic in ranked if topic[1] >= 0.5))
        return Outcome(story, self.matcher.match(story, verdicts, explain=self.explain), topics)

    def file(self, db: Database, segment: Segment, outcome: Outcome) -> Outcome:
        """Stores a new story with its alerts. To be called within a transaction."""
        story, matches, now = outcome.story, outcome.matches, self.clock()
        earlier = repeats.original(db, segment, story.aired or now)
        if earlier and self._terms_matched(matches) <= self.matcher.finder.find(earlier.content).keys():
            story = replace(story, repeat_of=earlier.repeat_of or earlier.id)
            if earlier.kind == "advert" != story.kind:
                story = replace(story, kind="advert")
                matches = [self._as_advert(match) for match in matches]
        prints.add(
            db, stories.add(db, story, now), repeats.wording_hashes(segment.content) | repeats.sound_hashes(segment)
        )
        return self.raise_alerts(db, Outcome(story, matches, outcome.topics))

    def _terms_matched(self, matches: Sequence[Match]) -> set[str]:
        """Those that can be looked for as they stand: one found by `sounds_like` may have no hit of its own."""
        plain = (m for m in matches if not self.matcher.interests[m.profile, m.interest].sounds_like)
        return {hit.term for match in plain for hit in match.hits}

    def _as_advert(self, match: Match) -> Match:
        wanted = self.matcher.interests[match.profile, match.interest].adverts
        return match if wanted or not match.matched else replace(match, held_back="advert")

    def raise_alerts(self, db: Database, outcome: Outcome) -> Outcome:
        """For a story that is stored. Raising them again doubles nothing."""
        story, now, raised = outcome.story, self.clock(), []
        waiting = alerts.awaiting_story(db, story.recording.id) if story.kind != "ticker" else []
        early = {(alert.match.profile, alert.match.interest): alert for alert in waiting if alert.at < story.end}
        for match in (match for match in outcome.matches if match.matched):
            key = match.profile, match.interest
            sent = early.pop(key, None)
            if sent:
                match = replace(match, held_back=None)
            elif story.repeat_of and not match.held_back:
                told = alerts.was_told(
                    db, *key, story.repeat_of, story.id, story.aired or now, sent=self.mode != "preview"
                )
                match = replace(match, held_back="repeat" if told else None)
            raised.append(alerts.save(db, replace(alert_for(story, match), id=sent.id if sent else 0), now))
            self._owe(db, raised[-1])
        for alert in early.values():  # its words fell on both sides of a boundary, or the interest has changed
            alerts.save(
                db, replace(alert, story=story.id, title=story.title, extract=story.extract, end=story.end), now
            )
        return Outcome(story, outcome.matches, outcome.topics, raised)

    def _owe(self, db: Database, alert: Alert) -> None:
        key = alert.match.profile, alert.match.interest
        profile, interest = self.matcher.profiles[key[0]], self.matcher.interests[key]
        if self.mode == "live":
            policy.owe_live(db, alert, profile, interest, self.zone, self.clock())
        elif self.mode == "send":
            policy.owe_replayed(db, alert, profile, interest, self.clock())

    def spot(self, story: Story) -> list[Match]:
        """The `instant` interests that an unfinished story matches."""
        matcher = self.matcher
        found = (
            match
            for match in matcher.match(story, self.topics.vetoes(story.content), among=matcher.prompt)
            if not match.held_back
        )
        return [
            m
            for m in found
            if policy.wants_instant(matcher.profiles[m.profile], matcher.interests[m.profile, m.interest])
        ]

    def raise_early(self, db: Database, story: Story, matches: Sequence[Match], title: Callable[[float], str]) -> None:
        """Further hits of an interest send nothing while its first awaits the story's end."""
        taken = {(a.match.profile, a.match.interest) for a in alerts.awaiting_story(db, story.recording.id)}
        for match in matches:
            if (match.profile, match.interest) not in taken:
                alert = alert_for(story, match, ended=False)
                if not policy.sounds_familiar(db, alert, self.clock()):
                    self._owe(db, alerts.save(db, replace(alert, title=title(alert.at), extract=""), self.clock()))
