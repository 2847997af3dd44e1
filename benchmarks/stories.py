"""Story boundaries on composed TV shows that training never saw, by each kind of evidence alone and by all together.

python -m benchmarks.composer DATA SHOWS train 10
python -m benchmarks.composer DATA UNSEEN test 5
python -m benchmarks.stories SHOWS UNSEEN
"""

import sys
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from alertd.config.settings import Settings
from alertd.evaluation import stories
from alertd.evaluation.stories import Counts, Show, Trace
from alertd.inference.trained import Logistic, shipped_logistic
from alertd.pipeline.engine import Engine
from alertd.video.scenes import CONTENT, Scene, shipped_scenes

NOT_WORDS = ("video", "headline", "anchor", "audio", "voice", "pause", "jingle", "song")


def topic_starts(show: Show, *, with_sound: bool) -> list[float]:
    """The paper's decision: the changes of scene that its model takes for the start of a topic."""
    scenes: list[Scene] = []
    evidence = show.evidence if with_sound else [replace(block, sound=None) for block in show.evidence]
    for scene in Trace.of(evidence, Logistic({}, -99)).scenes:
        if not scenes or scenes[-1].name != scene.name:
            scenes.append(scene)
    changes = (
        c
        for c in zip(scenes, scenes[1:], scenes[2:], strict=False)
        if c[0].name in CONTENT and c[1].name not in CONTENT
    )
    return [
        change[1].start for change in changes if shipped_scenes().topic_start(*(scene.name for scene in change)) > 0.5
    ]


def decided_by(model: Logistic) -> Callable[[Show], list[float]]:
    return lambda show: stories.boundaries((s.start, s.kind) for s in Trace.of(show.evidence, model).segments)


def main(training: Path, unseen: Path) -> None:
    with Engine(Settings()) as engine:
        seen, shows = list(stories.read(engine, [training])), list(stories.read(engine, [unseen]))
    lessons = [row for show in seen for row in stories.lessons(show)]
    words = Logistic.fit(
        [({n: v for n, v in cues.items() if not n.startswith(NOT_WORDS)}, true) for cues, true in lessons], 0.3
    )
    fusion = shipped_logistic("boundaries.json")
    sound = Logistic(
        {name: weight for name, weight in fusion.weights.items() if not name.startswith(NOT_WORDS[:2])}, fusion.bias
    )
    methods: dict[str, Callable[[Show], list[float]]] = {
        "BIC alone": lambda show: [cut.time for cut in Trace.of(show.evidence, fusion).cuts],
        "video alone": lambda show: topic_starts(show, with_sound=False),
        "the paper's audio-visual model": lambda show: topic_starts(show, with_sound=True),
        "words alone": decided_by(words),
        "sound and words": decided_by(sound),
        "fusion": decided_by(fusion),
    }
    for name, find in methods.items():
        total = sum((Counts.of(find(show), show.boundaries) for show in shows), Counts())
        print(
            "| {name} | {precision:.2f} | {recall:.2f} | {f1:.2f} |  {right}/{found}/{true}".format(
                name=name, **total.figures()
            )
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
