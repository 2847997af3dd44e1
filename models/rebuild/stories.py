"""Rebuilds scenes.npz, adverts.json and boundaries.json, and prints their figures by cross-validation.

python -m benchmarks.composer DATA SHOWS train 10
python -m models.rebuild.stories DATA SHOWS
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alertd.audio.bic import Segmenter
from alertd.config.settings import Settings
from alertd.evaluation import labels, stories
from alertd.evaluation.labels import Label
from alertd.evaluation.stories import Counts, Show, Trace
from alertd.inference import files
from alertd.inference.trained import Logistic, shipped, shipped_logistic
from alertd.pipeline.engine import Engine
from alertd.stories import kinds
from alertd.stories.viewing import Viewer
from alertd.text.embedding import Vector
from alertd.video.scenes import EFFECTS, SceneModel

Lesson = tuple[dict[str, float], bool]
#: Captions are many and loosely labelled; real sound is scarce.
WEIGHTS = {".vtt": 1, ".mp3": 4, ".mp4": 1}
#: What a cue is worth before any data. The training files hold few jingles, songs or headlines, and no story marks.
PRIOR = Logistic(
    {
        "story_mark": 5.0,
        "opener_before": -2.5,
        "jingle": 0.7,
        "song_edge": 1.5,
        "headline_new": 2.0,
        "headline_stays": -1.0,
        "audio_cut": 0.5,
    },
    -4.0,
)
#: The shows are joined with even pauses, so they cannot teach what a long one means.
PAUSE = 0.3


def train_scenes(shows: Sequence[Show]) -> SceneModel:
    runs: list[tuple[str, Vector]] = []
    changes: list[tuple[str, str, str, bool]] = []
    for show in shows:
        viewer, segmenter = Viewer(), Segmenter()
        cuts = [cut for block in show.evidence if block.sound for cut in segmenter.feed(block.sound.cepstra)]
        for block in show.evidence:
            if block.frames:
                viewer.feed(block.frames)
        frames, times, names = viewer.observations(cuts), np.array(viewer.times) + 0.01, []
        scenes = labels.read(show.path.with_suffix(".scenes.txt"))
        for scene in scenes:
            own = frames[(scene.start <= times) & (times < scene.end)]
            names.append("av cut" if scene.name == "cut" and own[:, -2].any() else scene.name)
            runs.append((names[-1], own))
        for index in (index for index, name in enumerate(names) if name in EFFECTS):
            begins = any(abs(mark - scenes[index].start) < 1 for mark in show.boundaries)
            changes.append((names[index - 1], names[index], names[index + 1], begins))
    return SceneModel.fit(runs, changes)


def advert_time(start: float, end: float, truth: Sequence[Label]) -> float:
    return sum(max(0.0, min(end, label.end) - max(start, label.start)) for label in truth if label.name == "advert")


def advert_lessons(show: Show, boundaries: Logistic) -> list[Lesson]:
    """The tags miss some adverts, so what has no tag counts as news only if it is not plainly selling."""
    lessons = []
    for stretch in Trace.of(show.evidence, boundaries).stretches:
        share = advert_time(stretch.start, stretch.end, show.labels) / max(stretch.end - stretch.start, 0.1)
        if share > 0.8 or (
            share < 0.2
            and (stretch.cues["reporting"] > 0 or stretch.cues["selling"] + stretch.cues.get("staged", 0) < 1)
        ):
            lessons.append((stretch.cues, share > 0.8))
    return lessons


def fit_boundaries(lessons: dict[Path, list[Lesson]], without: Path | None = None) -> Logistic:
    model = Logistic.fit(
        [row for path, own in lessons.items() if path != without for row in own * WEIGHTS[path.suffix]], 0.2, PRIOR
    )
    return Logistic({**model.weights, "pause": PAUSE}, model.bias)


def fit_adverts(lessons: dict[Path, list[Lesson]], without: Path | None = None) -> None:
    Logistic.fit([row for path, own in lessons.items() if path != without for row in own], 1.0).save(
        shipped(kinds.MODEL)
    )
    shipped_logistic.cache_clear()


def main(data: Path, composed: Path) -> None:
    real = [
        *data.glob("voa-newscast/*.mp3"),
        *sorted(data.glob("radio-shows/*.mp3")),
        *sorted(data.glob("tv-captions/*.vtt")),
    ]
    with Engine(Settings()) as engine:
        made, shows = list(stories.read(engine, [composed])), list(stories.read(engine, real))
    files.save(train_scenes(made), shipped("scenes.npz"))
    gaps = {show.path: stories.lessons(show) for show in (*made, *shows)}
    fit_boundaries(gaps).save(shipped("boundaries.json"))
    stretches = {show.path: advert_lessons(show, fit_boundaries(gaps)) for show in (*made, *shows)}

    counts: defaultdict[str, Counts] = defaultdict(Counts)
    marked = tagged = 0.0
    for show in shows:  # each is scored by weights fitted without it
        fit_adverts(stretches, show.path)
        segments = Trace.of(show.evidence, fit_boundaries(gaps, show.path)).segments
        counts[show.path.parent.name] += Counts.of(
            stories.boundaries((s.start, s.kind) for s in segments), show.boundaries
        )
        tagged += advert_time(0, float("inf"), show.labels)
        for segment in (segment for segment in segments if segment.kind == "advert"):
            marked += (inside := advert_time(segment.start, segment.end, show.labels))
            if inside < (segment.end - segment.start) / 2 and segment.content.words:
                print(f"marked without a tag: {show.path.stem} {segment.start:.0f}: {segment.extract}", file=sys.stderr)
    fit_adverts(stretches)
    for name, own in counts.items():
        print(name, own.figures())
    print(f"tagged advert time that is marked: {marked / tagged:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
