"""Trains the model of each interest that has `about` or `examples`, on the workers, and keeps it with the state."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

import msgspec

from alertd.config.profiles import Interest, Profile
from alertd.inference import files
from alertd.ingest import examples
from alertd.matching.interests import Key, Matcher
from alertd.matching.subjects import Marks, TopicJudge, classifiers
from alertd.pipeline.engine import Engine
from alertd.records.errors import InputError
from alertd.records.stories import Content
from alertd.store import alerts, stories
from alertd.store.database import Database
from alertd.topics import subject
from alertd.topics.documents import Document
from alertd.topics.subject import Subject
from alertd.topics.world import shipped_world

FOLDER = "subjects"
_ARCHIVE_SAMPLE = 400


def train(
    about: Content | None,
    positive: Sequence[Content],
    negative: Sequence[Content],
    archive: Sequence[Content],
    mmi: bool,
) -> Subject:
    """A job for a worker."""
    world = shipped_world()
    others = [world.features(Document.of(content)) for content in archive]
    return subject.train(
        world,
        Document.of(about) if about else None,
        [*map(Document.of, positive)],
        [*map(Document.of, negative)],
        others,
        mmi=mmi,
    )


class Trainer:
    def __init__(self, db: Database, engine: Engine, marks: Marks) -> None:
        self._db, self._engine, self._marks = db, engine, marks
        self._read: dict[str, Content] = {}
        self._archive: list[Content] | None = None

    def _contents(self, texts: Sequence[str]) -> list[Content]:
        """Interests often share their counter-examples, which are then embedded once."""
        fresh = sorted(set(texts) - self._read.keys())
        self._read.update(zip(fresh, self._engine.read_all(fresh), strict=True))
        return [self._read[text] for text in texts]

    def _sample(self) -> list[Content]:
        """Recent stories show what this user's other news looks like. Too few would only add noise."""
        if self._archive is None:
            recent = (
                stories.by_number(self._db, number) for number in islice(stories.numbers(self._db), 2 * _ARCHIVE_SAMPLE)
            )
            usable = [s.content for s in recent if s and s.kind == "story" and s.content.passages and not s.repeat_of]
            self._archive = usable[:_ARCHIVE_SAMPLE] if len(usable) >= _ARCHIVE_SAMPLE / 2 else []
        return self._archive

    def subject(self, key: Key, interest: Interest, *, cached_only: bool = False) -> Subject | None:
        """With `cached_only` nothing is trained: the interest's last model serves, even if its examples changed."""
        positive, negative = examples.for_interest(interest)
        marks = [(content, mark) for content, mark in self._marks.get(key, ()) if content.passages]
        archive = self._sample() if (positive or marks) and len(negative) < _ARCHIVE_SAMPLE else []
        inputs = subject.VERSION, interest.about, positive, negative, marks, bool(archive), interest.method == "mmi"
        owner, version = (sha256(msgspec.msgpack.encode(part)).hexdigest()[:20] for part in (key, inputs))
        path = self._db.state / FOLDER / f"{owner}-{version}.npz"
        earlier = list(path.parent.glob(f"{owner}-*.npz"))
        for usable in [path, *earlier] if cached_only else [path]:
            with suppress(InputError):
                return files.load(Subject, usable)
        if cached_only:
            return None
        liked, rejected = ([content for content, mark in marks if mark == wanted] for wanted in (True, False))
        about = self._contents([interest.about])[0] if interest.about else None
        lessons = about, self._contents(positive) + liked, self._contents(negative) + rejected, archive
        trained = self._engine.submit(train, *lessons, interest.method == "mmi").result()
        path.parent.mkdir(exist_ok=True)
        files.save(trained, path)
        for stale in set(earlier) - {path}:
            stale.unlink(missing_ok=True)
        return trained

    def subjects(
        self, interests: Mapping[Key, Interest], *, cached_only: bool = False
    ) -> tuple[dict[Key, Subject], dict[Key, str]]:
        """The models, and what is wrong with the examples of each interest that has none."""
        found, problems = {}, {}
        for key, interest in interests.items():
            try:
                if interest.has_subject and (model := self.subject(key, interest, cached_only=cached_only)):
                    found[key] = model
            except InputError as error:
                problems[key] = f"{error} (interest {interest.name} of profile {key[0]})"
        return found, problems


def sources(interests: Mapping[Key, Interest]) -> list[Path]:
    """The files whose change means training again."""
    named = {path for interest in interests.values() for path in (interest.examples, interest.not_examples) if path}
    return sorted(file for path in named for file in (path, *path.rglob("*")))


def prepare(
    db: Database, engine: Engine, profiles: Sequence[Profile], *, cached_only: bool = False
) -> tuple[Matcher, TopicJudge, dict[Key, str]]:
    """All that is needed to hold stories against some profiles, and the interests whose examples are unusable."""
    matcher, marks = Matcher(profiles), alerts.marks(db)
    trained, problems = Trainer(db, engine, marks).subjects(matcher.interests, cached_only=cached_only)
    return matcher, TopicJudge(matcher.interests, classifiers(db.state), trained, marks), problems
