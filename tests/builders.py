import json
from datetime import datetime
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from alertd.config import document, profiles
from alertd.config.settings import Settings
from alertd.delivery import courier, sorter
from alertd.delivery.compose import Composer
from alertd.matching.interests import Matcher
from alertd.matching.subjects import TopicJudge
from alertd.pipeline.desk import Desk, placed
from alertd.records.evidence import Word
from alertd.records.stories import Content, Recording, Segment, Story
from alertd.store import recordings

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/newscast.mp4"
BERLIN = ZoneInfo("Europe/Berlin")
_keys = count()


def at(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()


def words(text, start=0.0):
    return tuple(Word(word, start + 0.4 * i, start + 0.4 * i + 0.3) for i, word in enumerate(text.split()))


def story(said, language="en", kind="story", **content):
    said = words(said) if isinstance(said, str) else tuple(said)
    return Story("id", Recording("key", "live", "One", "One"), 0, 60, Content(language, words=said, **content), kind)


def profile(*interests, name="desk", **more):
    source = document.read(
        Path(f"{name}.yaml"), json.dumps({"email": f"{name}@example.org", "interests": interests, **more})
    )
    loaded = profiles.interpret(source, profiles.Known())
    assert not source.problems, source.problems
    return loaded


def matches(interest, said, language="en", **content):
    return Matcher([profile(interest)]).match(story(said, language, **content), {})


class Office:
    """Matching and delivery on a clock that the test sets."""

    def __init__(self, db, *loaded, now="2025-03-14 12:00", **settings):
        self.db, self.now = db, at(now)
        self.settings = Settings.model_validate({"timezone": "Europe/Berlin", "state": db.state, **settings})
        matcher = Matcher(loaded)
        self.desk = Desk(matcher, TopicJudge(matcher.interests, [], {}, {}), BERLIN, lambda: self.now, "live")
        self.composer = Composer(db, self.settings, matcher.profiles)

    def recording(self, channel="One", ago=0.0):
        new = Recording(f"key-{next(_keys)}", "live", channel, channel, aired=self.now - ago, monitored=True)
        return recordings.add(self.db, new, self.now)

    def air(self, text, channel="One", ago=0.0, kind="story", recording=None, start=0.0, title=None):
        said = words(text, start)
        segment = Segment(start, said[-1].end, Content(words=said), kind, title or text[:40])
        outcome = self.desk.judge(placed(self.db, recording or self.recording(channel, ago), segment))
        with self.db.write():
            return self.desk.file(self.db, segment, outcome)

    def hear(self, text, recording, start=0.0):
        """As a story that has not ended."""
        said = words(text, start)
        unfinished = placed(self.db, recording, Segment(start, said[-1].end, Content(words=said)))
        with self.db.write():
            self.desk.raise_early(self.db, unfinished, self.desk.spot(unfinished), lambda _: text[:40])

    def deliver(self, later=0.0):
        self.now += later
        sorter.sort(self.db, self.composer.profiles, BERLIN, self.now, digests=True)
        return courier.send_mail(self.composer, lambda: self.now)
