"""Story boundaries against labels, and learning their weights."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from alertd.audio.bic import Cut
from alertd.evaluation import labels
from alertd.evaluation.labels import Label
from alertd.inference.trained import Logistic, shipped_logistic
from alertd.ingest import files
from alertd.ingest.blocks import FileSource
from alertd.media.probe import Preference
from alertd.pipeline.engine import Engine
from alertd.pipeline.follower import BOUNDARIES
from alertd.records.errors import InputError, about
from alertd.records.evidence import Evidence
from alertd.records.progress import strictly
from alertd.records.stories import Segment
from alertd.stories.boundaries import Gap
from alertd.stories.kinds import Stretch
from alertd.stories.tracker import Tracker
from alertd.video.scenes import Scene

TOLERANCE = 5.0  # seconds


@dataclass
class Trace:
    """A recording's segments, with all that the tracker saw on the way."""

    segments: list[Segment] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    scenes: list[Scene] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)

    @classmethod
    def of(cls, evidence: Iterable[Evidence], model: Logistic) -> Trace:
        trace, tracker = cls(), Tracker()
        for block in evidence:
            trace.segments += tracker.feed(block, model, trace.note)
        trace.segments += tracker.flush(model, trace.note)
        return trace

    def note(self, seen: Gap | Cut | Scene | Stretch) -> None:
        if isinstance(seen, Gap):
            self.gaps.append(seen)
        elif isinstance(seen, Cut):
            self.cuts.append(seen)
        elif isinstance(seen, Stretch):
            self.stretches.append(seen)
        else:
            self.scenes.append(seen)


@dataclass(frozen=True)
class Show:
    path: Path
    evidence: Sequence[Evidence]
    labels: Sequence[Label]

    @property
    def boundaries(self) -> list[float]:
        return boundaries((label.start, label.name) for label in self.labels)


@dataclass(frozen=True)
class Counts:
    right: int = 0
    found: int = 0
    true: int = 0

    @classmethod
    def of(cls, found: Sequence[float], true: Sequence[float], tolerance: float = TOLERANCE) -> Counts:
        free = sorted(found)
        for mark in true:
            if near := [time for time in free if abs(time - mark) <= tolerance]:
                free.remove(near[0])
        return cls(len(found) - len(free), len(found), len(true))

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.right + other.right, self.found + other.found, self.true + other.true)

    def figures(self) -> dict[str, float]:
        shares = {"precision": self.found, "recall": self.true, "f1": (self.found + self.true) / 2}
        return {**vars(self), **{name: self.right / max(whole, 1) for name, whole in shares.items()}}


def boundaries(segments: Iterable[tuple[float, str]]) -> list[float]:
    """The start of each story and of each run of adverts, the first aside."""
    kept = sorted(segment for segment in segments if segment[1] in ("story", "advert"))
    return [after[0] for before, after in pairwise(kept) if not before[1] == after[1] == "advert"]


def evidence_of(engine: Engine, path: Path, language: str | None = None) -> Iterator[Evidence]:
    try:
        jobs = (engine.analyse(block, language, ()) for block in FileSource(path, Preference(language)).blocks())
        yield from (job.result() for job in engine.ahead(jobs))
    except InputError as error:
        raise about(path, error) from error


def read(engine: Engine, paths: Iterable[Path]) -> Iterator[Show]:
    """All label files are read first, so that a mistake in one shows at once."""
    recordings = [path for path in strictly(files.expand(paths)) if path.suffix.lower() not in files.TEXTS]
    if not recordings:
        raise InputError("name recordings or subtitles, each with a .labels.txt beside it")
    for path, own in [(path, labels.segments(path)) for path in recordings]:
        yield Show(path, list(evidence_of(engine, path)), own)


def score(show: Show, model: Logistic) -> Counts:
    return Counts.of(boundaries((s.start, s.kind) for s in Trace.of(show.evidence, model).segments), show.boundaries)


def lessons(show: Show) -> list[tuple[dict[str, float], bool]]:
    """The cues of each gap outside the adverts, and whether it is the gap nearest to a true boundary."""
    gaps = Trace.of(show.evidence, Logistic({}, -99)).gaps

    def distance(gap: Gap, mark: float) -> float:
        return max(gap.end - mark, mark - gap.start, 0) + 0.01 * abs(gap.start - mark)

    nearest = [min((distance(gap, mark), gap.start) for gap in gaps) for mark in show.boundaries if gaps]
    true = {start for apart, start in nearest if apart < TOLERANCE}
    adverts = [label for label in show.labels if label.name == "advert"]
    return [
        (g.cues, g.start in true)
        for g in gaps
        if g.start in true or not any(a.start + 3 < g.start < a.end - 3 for a in adverts)
    ]


def adapt(shows: Iterable[Show]) -> Logistic:
    """The built-in weights, moved as far as the labels justify."""
    rows = [row for show in shows for row in lessons(show)]
    if not any(is_boundary for _, is_boundary in rows):
        raise InputError("the labels mark no boundary between two spoken stories")
    return Logistic.fit(rows, 0.3, shipped_logistic(BOUNDARIES))
