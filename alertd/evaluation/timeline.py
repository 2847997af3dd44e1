"""Draws the evidence for one recording's story boundaries."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from alertd.audio.bic import sliding_delta_bic
from alertd.evaluation.stories import Trace, evidence_of
from alertd.inference.trained import sigmoid
from alertd.pipeline.engine import Engine
from alertd.pipeline.follower import boundary_model
from alertd.records.alerts import Outcome
from alertd.records.errors import UsageError
from alertd.records.units import clock
from alertd.stories.boundaries import THRESHOLD
from alertd.video.scenes import CONTENT

_KINDS = {"story": "#2b7fd4", "advert": "#c98a1b", "music": "#8a63c9"}


def draw(engine: Engine, state: Path, outcomes: Sequence[Outcome], target: Path) -> None:
    """The archive keeps stories and not their signals, so the recording is analysed again."""
    recording, model = outcomes[0].story.recording, boundary_model(state)
    if not recording.path:
        raise UsageError("--plot draws a recording or subtitles, not a text")
    evidence = list(evidence_of(engine, Path(recording.path), recording.language))
    trace = Trace.of(evidence, model)
    figure = Figure((min(60, max(12, evidence[-1].end / 60)), 8), layout="constrained")
    sound, scenes, wording, odds, found = rows = figure.subplots(5, sharex=True, height_ratios=(3, 1.5, 3, 3, 3))

    sound.plot(*sliding_delta_bic(b"".join(block.sound.cepstra for block in evidence if block.sound)), linewidth=0.8)
    sound.axhline(0, color="grey", linewidth=0.5)
    sound.plot([cut.time for cut in trace.cuts], np.zeros(len(trace.cuts)), "v", color="black", markersize=4)
    for scene in trace.scenes:
        if scene.name in CONTENT:
            scenes.axvspan(scene.start, scene.end, color=f"C{CONTENT.index(scene.name)}", linewidth=0)
        else:
            scenes.axvline(scene.start, color="black", linewidth=0.5)
    if trace.scenes:
        scenes.legend(
            handles=[Patch(color=f"C{i}", label=name) for i, name in enumerate(CONTENT)],
            ncols=6,
            fontsize=8,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            frameon=False,
        )
    times = [gap.start for gap in trace.gaps]
    wording.plot(times, [gap.cues["subject_near"] for gap in trace.gaps], ".-", linewidth=0.8)
    odds.vlines(times, 0, [model(gap.cues) for gap in trace.gaps])
    odds.axhline(sigmoid(THRESHOLD), color="grey", linewidth=0.5)

    stories = [outcome.story for outcome in outcomes if outcome.story.kind != "ticker"]
    for number, story in enumerate(stories):
        found.axvspan(story.start, story.end, color=_KINDS[story.kind], alpha=0.15 + 0.15 * (number % 2), linewidth=0)
        found.text(
            story.start,
            0.95 - 0.16 * (number % 3),
            " " + story.title[:32],
            size=8,
            va="top",
            parse_math=False,
            clip_on=True,
        )
        for row in rows if number else ():
            row.axvline(story.start, color="#d1443c", linewidth=0.8)
    hits = sorted({(hit.at, hit.term) for outcome in outcomes for match in outcome.matches for hit in match.hits})
    for number, (at, term) in enumerate(hits):
        found.text(at, 0.04 + 0.12 * (number % 3), f"▲{term}", size=7, parse_math=False, clip_on=True)
    for row, label in zip(
        rows, ("ΔBIC", "scenes", "change of\nwording", "boundary\nprobability", "stories\nand hits"), strict=True
    ):
        row.set_ylabel(label)
    scenes.set_yticks([])
    found.set(yticks=[], xlim=(0, evidence[-1].end))
    found.xaxis.set_major_formatter(FuncFormatter(lambda time, _: clock(max(time, 0))))
    figure.savefig(target, dpi=100)
