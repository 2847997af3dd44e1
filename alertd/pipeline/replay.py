"""Replays files into the archive.

Work is planned a little ahead of its results, across files, to keep every core busy.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from alertd.archive import relisten
from alertd.ingest import tables
from alertd.ingest.blocks import FileSource
from alertd.ingest.files import TEXTS, Placement, Placer, printable
from alertd.media.probe import Preference
from alertd.pipeline.desk import Desk
from alertd.pipeline.engine import TEXTS_PER_JOB, Engine
from alertd.pipeline.follower import Follower
from alertd.pipeline.registry import register_file, register_text
from alertd.pipeline.texts import file_texts
from alertd.pipeline.workers import WorkerLost
from alertd.records.alerts import Outcome
from alertd.records.errors import InputError, about
from alertd.records.evidence import Evidence
from alertd.records.progress import Progress
from alertd.records.stories import Content, Recording
from alertd.store import recordings, stories
from alertd.store.database import Database

Event = Outcome | Progress | InputError
Step = Callable[[], Sequence[Event]]


def _given(*events: Event) -> Step:
    return lambda: events


def _in_order(events: Iterable[Event]) -> Iterator[Event]:
    """A ticker item is complete before the story under it is, so it waits for its turn."""
    held: list[Outcome] = []
    for event in events:
        if isinstance(event, Outcome):
            story = event.story
            turn = story.start if story.kind != "ticker" else 0.0
            yield from (item for item in held if item.story.recording != story.recording or item.story.start < turn)
            held = [item for item in held if item.story.recording == story.recording and item.story.start >= turn]
            if story.kind == "ticker":
                held = sorted([*held, event], key=lambda item: item.story.start)
                continue
        yield event
    yield from held


@dataclass
class Replay:
    db: Database
    engine: Engine
    desk: Desk
    placer: Placer

    def run(self, paths: Iterable[Path | InputError]) -> Iterator[Event]:
        """A file that fails gives one error, and the others go on."""
        return _in_order(self._events(paths))

    def _events(self, paths: Iterable[Path | InputError]) -> Iterator[Event]:
        failed: set[Path] = set()
        for path, step in self.engine.ahead(self._plan(paths, failed)):
            try:
                yield from () if path in failed else step()
            except (InputError, WorkerLost) as error:
                failed.add(path)
                yield about(path, error)

    def _plan(self, paths: Iterable[Path | InputError], failed: set[Path]) -> Iterator[tuple[Path, Step]]:
        seen: set[Path] = set()
        for path in paths:
            if isinstance(path, InputError):
                yield Path(), _given(path)
            elif path.resolve() not in seen:
                seen.add(path.resolve())
                try:
                    plan = self._texts if path.suffix.lower() in TEXTS else self._recording
                    for step in plan(path, self.placer(path)):
                        if path in failed:
                            break
                        yield path, step
                except (InputError, OSError) as error:
                    yield path, _given(about(path, error))

    def _stored(self, recording: Recording) -> Iterator[Step]:
        """What is in the archive already, held against today's profiles."""
        for story in stories.of_recording(self.db, recording.id):
            pending = relisten.unchecked(story, self.desk.matcher.names)
            yield partial(self._rematch, relisten.begin(self.db, story, pending, self.engine.listen))

    def _rematch(self, work: relisten.Relistening) -> list[Event]:
        outcome = self.desk.judge(work.finish(self.db))
        with self.db.write():
            return [self.desk.raise_alerts(self.db, outcome)]

    def _recording(self, path: Path, place: Placement) -> Iterator[Step]:
        source = FileSource(path, Preference(place.language))
        recording = register_file(self.db, path, place, self.desk.clock())
        progress = recordings.progress(self.db, recording.id)
        yield from self._stored(recording)
        if progress.finished:
            yield _given(*([about(path, InputError(progress.problem))] if progress.problem else []))
            return
        follower = Follower(self.db, recording)

        def take(job: Future[Evidence]) -> list[Event]:
            return [*follower.take(job.result(), self.desk), Progress(path, job.result().end, source.duration)]

        def finish(problem: str | None) -> list[Event]:
            if problem:
                recordings.note_problem(self.db, recording.id, problem)
            return [*follower.finish(self.desk), *([about(path, InputError(problem))] if problem else [])]

        for block in source.blocks(follower.position):
            yield partial(take, self.engine.analyse(block, recording.language, self.desk.matcher.names))
        yield partial(finish, source.damage)

    def _texts(self, path: Path, place: Placement) -> Iterator[Step]:
        entries, now = _read_texts(path), self.desk.clock()

        def register(name: str, text: str) -> tuple[Recording, str]:
            channel, identity = printable(path.stem), _identity(path, name)
            return register_text(self.db, name, text, channel, place, now, identity=identity), text

        while batch := list(islice(entries, TEXTS_PER_JOB)):
            fresh: dict[int, tuple[Recording, str]] = {}
            with self.db.write():
                known = [entry if isinstance(entry, InputError) else register(*entry) for entry in batch]
            for entry in known:
                if isinstance(entry, InputError) or recordings.progress(self.db, entry[0].id).finished:
                    yield from self._read(fresh, place)
                    fresh = {}
                    yield from [_given(entry)] if isinstance(entry, InputError) else self._stored(entry[0])
                else:
                    fresh[entry[0].id] = entry
            yield from self._read(fresh, place)

    def _read(self, fresh: dict[int, tuple[Recording, str]], place: Placement) -> Iterator[Step]:
        def take(job: Future[list[Content]]) -> Sequence[Event]:
            texts = [
                (recording, "", content) for (recording, _), content in zip(fresh.values(), job.result(), strict=True)
            ]
            return file_texts(
                self.db, self.desk, [text for text in texts if not recordings.progress(self.db, text[0].id).finished]
            )

        if fresh:
            yield partial(take, self.engine.read([text for _, text in fresh.values()], place.language))


def _identity(path: Path, source: str) -> str:
    return str(path.resolve()) if path.suffix.lower() == ".txt" else source


def _read_texts(path: Path) -> Iterator[tuple[str, str] | InputError]:
    """Each text's source and words. A bad line does not stop the rest."""
    if path.suffix.lower() == ".txt":
        yield printable(path), tables.checked_text(tables.read_text(path), str(path))
        return
    for line, row in tables.json_rows(path):
        place = f"{printable(path)}:{line}"
        try:
            yield (
                row
                if isinstance(row, InputError)
                else (
                    tables.checked_text(str(row.get("id", place)), place),
                    tables.checked_text(row.get("text"), place),
                )
            )
        except InputError as error:
            yield error
