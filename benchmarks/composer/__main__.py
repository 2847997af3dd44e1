"""Composes labelled shows, each with its own studio, layout, effects, voices and pace.

    python -m benchmarks.composer DATA FOLDER train|test COUNT

Training shows use drawn presenters and the clips in `footage`. Test shows use real faces, real news pictures and other
texts, none of which training sees.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.composer import pictures
from benchmarks.composer.pictures import Picture, Random, Shot
from benchmarks.composer.show import Show
from benchmarks.composer.voices import Voice, jingle
from benchmarks.data import rows

FORECAST = [
    "Rain spreads from the west overnight, with strong winds along the coast.",
    "Tomorrow will be brighter and a little colder, with highs of twelve degrees.",
    "The weekend looks dry, though there may be fog in the mornings.",
]


def story_texts(items: list[str], random: Random) -> Iterator[list[str]]:
    """Wikipedia's items of a few weeks that share their rarest names are one story."""
    names = [set(re.findall(r"(?<= )[A-Z][a-z]{3,}", text)) for text in items]
    counts = Counter(name for own in names for name in own)
    for seed in random.permutation(len(items) - 400):
        shared = [(sum(1 / counts[name] ** 0.5 for name in names[seed] & names[i]), i) for i in range(seed, seed + 400)]
        related = sorted(i for weight, i in sorted(shared, reverse=True)[:4] if weight > 0.25)
        if len(related) == 4:
            yield [items[i] for i in related]


@dataclass
class Studio:
    random: Random
    footage: list[Path]
    faces: list[Path]

    def face(self) -> list[Picture] | None:
        return pictures.clip(self.faces[self.random.integers(len(self.faces))]) if self.faces else None

    def report_shot(self) -> Shot:
        random = self.random
        if random.random() < (0.1 if self.faces else 0.3):
            return pictures.camera(pictures.drawn_scene(random), random, 1.0)
        frames = pictures.clip(self.footage[random.integers(len(self.footage))])
        start = int(random.integers(max(1, len(frames) - 40)))
        # Real reports hold cuts of their own, which the labels would miss; a short stretch seldom does.
        return pictures.camera(
            pictures.looping(frames[start : start + 40] if self.faces else frames, start),
            random,
            int(random.choice([0, 1, 1, 2])),
        )

    def voice(self) -> Voice:
        random = self.random
        return Voice(
            str(random.choice(["ljspeech", "john"])),
            random.uniform(0.88, 1.14),
            random.uniform(1.0, 1.25),
            random.choice([0.001, 0.003, 0.008]),
        )


def compose(studio: Studio, texts: Iterator[list[str]], stories: int = 7) -> Show:
    random = studio.random
    show = Show(f"NEWS {random.integers(2, 99)}", pictures.colour(random, 0, 140))
    show.ticker = [next(texts)[0][:70].rpartition(" ")[0].upper() for _ in range(4)] if random.random() < 0.4 else ()
    across, windows, headlines = random.choice([0.3, 0.5, 0.7]), random.random() < 0.7, random.random() < 0.5
    desk, reader = pictures.presenter(pictures.texture(random), across, random, studio.face()), studio.voice()
    effects, pause, pace = random.dirichlet([5, 1.5, 1]), random.uniform(0.25, 0.7), random.uniform(3, 7)

    def effect() -> str:
        return str(random.choice(["cut", "dissolve", "wipe"], p=effects))

    def say(voice: Voice, text: str) -> None:
        show.play(voice.say(text), pause * random.uniform(0.7, 1.4))

    show.cut_to("begin", pictures.titles(show.name, random, closing=False), "none")
    show.play(jingle(4, random))
    for _ in range(stories):
        lead, *rest = next(texts)
        title, inset = (
            " ".join(lead.split()[:5]).upper()[:38],
            np.asarray(cv2.resize(studio.report_shot()(0), (190, 130)), np.uint8),
        )
        show.stories.append((show.now if show.stories else 0.0, title))
        shot = pictures.with_window(desk, inset, bool(across > 0.5)) if windows and across != 0.5 else desk
        arrival = effect() if show.scenes[-1].kind != "newscaster" else "none" if shot is desk else "window"
        show.cut_to("newscaster", shot, arrival, [title] * headlines)
        say(reader, lead)
        form = random.choice(["reader", "report", "voice-over", "interview"], p=[0.25, 0.4, 0.15, 0.2])
        if form == "reader":
            say(reader, rest[0])
        elif form == "interview":
            guest, voice = (
                pictures.presenter(pictures.texture(random), random.uniform(0.35, 0.65), random, studio.face()),
                studio.voice(),
            )
            for text, asked in zip(rest[:2], (True, False), strict=True):
                show.cut_to("interview", guest, "cut", ["Alex Morgan", "Analyst"] * (asked and headlines))
                say(voice, text)
                if asked:
                    show.cut_to("newscaster", shot)
                    say(
                        reader,
                        str(random.choice(["And what has happened since?", "How serious is that, in your view?"])),
                    )
        else:
            voice, began = reader if form == "voice-over" else studio.voice(), show.now - 0.15
            for text in rest[:2]:
                say(voice, text)
            while began < show.now - 2:
                show.cut_to("report", studio.report_shot(), effect(), at=began)
                began += pace * random.uniform(0.5, 1.5)
            if random.random() < 0.3:
                show.cut_to("newscaster", shot, effect())
                say(reader, rest[2])
    show.stories.append((show.now, "The weather"))
    show.cut_to("weather", pictures.weather_map(random), effect())
    say(studio.voice(), " ".join(FORECAST))
    show.cut_to("end", pictures.titles(show.name, random, closing=True), effect())
    show.play(jingle(4, random))
    return show


def main(data: Path, folder: Path, part: str, count: int) -> None:
    items = [
        row["text"] for row in rows(data / "topic-corpora/wikipedia-events.jsonl.gz") if 90 < len(row["text"]) < 220
    ]
    testing = part == "test"
    footage = sorted(data.glob("tv-clips/bbc*.mp4" if testing else "footage/*.m[kp]*"))
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        random = np.random.default_rng([testing, number])
        studio = Studio(random, footage, sorted(data.glob("talking-heads/*.mp4")) if testing else [])
        texts = story_texts(items[len(items) // 2 :] if testing else items[: len(items) // 2], random)
        compose(studio, texts).write(folder / f"{part}-{number}.mp4")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
