"""A show as a list of scenes, and writing it out with its labels."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

import imageio_ffmpeg
import numpy as np

from alertd.audio.spectra import Floats
from alertd.records.units import RATE
from benchmarks.composer.pictures import FPS, HEIGHT, WIDTH, Picture, Shot, lettering, paste, transition

_EFFECT_SECONDS = {"dissolve": 0.6, "wipe": 0.48}
WHITE, BLACK = (255, 255, 255), (20, 20, 20)


@dataclass
class Scene:
    kind: str  # a content class
    shot: Shot
    start: float
    effect: str  # by which it is reached: cut, dissolve, wipe or window; or none
    caption: Sequence[str] = ()  # a headline, or a name and a role

    def at(self, time: float) -> Picture:
        """A presenter moves on through a change of window; any other shot runs from its own start."""
        return self.shot(time if self.kind == "newscaster" else time - self.start)


@dataclass
class Show:
    name: str
    paper: tuple[int, int, int] = (150, 25, 35)
    ticker: Sequence[str] = ()
    scenes: list[Scene] = field(default_factory=list)
    stories: list[tuple[float, str]] = field(default_factory=list)
    sound: list[Floats] = field(default_factory=list)

    @property
    def now(self) -> float:
        return sum(map(len, self.sound)) / RATE

    def play(self, sound: Floats, pause: float = 0.0) -> None:
        self.sound += [sound, np.random.default_rng(0).normal(0, 0.001, int(pause * RATE)).astype(np.float32)]

    def cut_to(
        self, kind: str, shot: Shot, effect: str = "cut", caption: Sequence[str] = (), at: float | None = None
    ) -> None:
        self.scenes.append(
            Scene(kind, shot, round(max(0.0, self.now - 0.15 if at is None else at) * FPS) / FPS, effect, caption)
        )

    def _overlay(self, picture: Picture, scene: Scene, time: float) -> Picture:
        paste(picture, lettering(self.name, 12, WHITE, self.paper), 16, 12)
        if scene.caption and 0.8 < time - scene.start < 9:
            paste(picture, lettering(scene.caption[0], 20, WHITE, self.paper), 36, 268)
            for line in scene.caption[1:]:
                paste(picture, lettering(line, 15, BLACK, WHITE), 36, 298)
        if self.ticker:
            band = lettering("  •  ".join(self.ticker) + "  •", 16, BLACK, (250, 215, 90))
            paste(picture, band.take(np.arange(WIDTH) + round(time * FPS) * 3, axis=1, mode="wrap"), 0, HEIGHT - 30)
        return picture

    def _frames(self) -> Iterator[Picture]:
        ends = [*(scene.start for scene in self.scenes[1:]), self.now]
        for before, scene, end in zip([self.scenes[0], *self.scenes], self.scenes, ends, strict=False):
            for time in np.arange(round(scene.start * FPS), round(end * FPS)) / FPS:
                picture = scene.at(time)
                share = (time - scene.start + 1 / FPS) / _EFFECT_SECONDS.get(scene.effect, 1e-9)
                yield self._overlay(
                    transition(scene.effect, before.at(time), picture, share) if share < 1 else picture.copy(),
                    scene,
                    time,
                )

    def _scene_labels(self) -> Iterator[tuple[float, float, str]]:
        for scene, end in zip(self.scenes, [*(scene.start for scene in self.scenes[1:]), self.now], strict=True):
            length = 0.0 if scene.effect == "none" else _EFFECT_SECONDS.get(scene.effect, 1 / FPS)
            yield from [(scene.start, scene.start + length, scene.effect)] if length else []
            yield scene.start + length, end, scene.kind

    def write(self, path: Path, quality: Sequence[str] = ("-preset", "veryfast", "-crf", "27")) -> None:
        """The video, its stories as .labels.txt and its scenes as .scenes.txt."""
        ends = [*(start for start, _ in self.stories[1:]), self.now]
        stories = [(start, end, f"story: {title}") for (start, title), end in zip(self.stories, ends, strict=True)]
        for suffix, rows in ((".labels.txt", stories), (".scenes.txt", [*self._scene_labels()])):
            path.with_suffix(suffix).write_text(
                "".join(f"{start:.2f}\t{end:.2f}\t{name}\n" for start, end, name in rows)
            )
        with NamedTemporaryFile() as sound:
            np.concatenate(self.sound).astype("<f4").tofile(sound.name)
            inputs = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {FPS} -i - -f f32le -ar {RATE} -i".split()
            output = ["-pix_fmt", "yuv420p", "-g", "50", "-b:a", "40k", *quality, str(path)]
            with subprocess.Popen(
                [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *inputs, sound.name, *output],
                stdin=subprocess.PIPE,
            ) as encoder:
                assert encoder.stdin
                encoder.stdin.writelines(frame.tobytes() for frame in self._frames())
