"""The topic models' figures, a part at a time.

    python -m benchmarks.topics DATA built-in|table-3|wu|feedback|speed [WORK]

Embeddings and synthesised speech are kept in WORK between parts. German speech needs espeak-ng.
"""

import json
import pickle
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.signal import resample_poly
from sklearn.metrics import average_precision_score, f1_score

from alertd.audio.spectra import Floats, waveform
from alertd.config.profiles import Interest, Profile
from alertd.config.settings import Settings
from alertd.evaluation.topics import Corpus, Trial
from alertd.ingest.cutter import cut
from alertd.matching.interests import Matcher
from alertd.matching.subjects import TopicJudge, classifiers
from alertd.pipeline.engine import Engine
from alertd.records.evidence import Word
from alertd.records.stories import Content, Recording, Story
from alertd.text.words import text_of, written
from alertd.topics import subject, svm
from alertd.topics.classifier import TRAINERS, Classifier
from alertd.topics.documents import Document
from alertd.topics.method import Labels
from alertd.topics.tfidf import REPRESENTATIONS
from alertd.topics.world import shipped_world
from benchmarks.composer.voices import Voice
from benchmarks.data import rows

Rows = Sequence[dict[str, Any]]
SPOKEN_TEXTS, SPOKEN_WORDS = 60, 45


def labels_of(found: Rows, topics: Sequence[str]) -> Labels:
    return np.array([[topic in row["topics"] for topic in topics] for row in found])


def say(text: str, language: str) -> Floats:
    if language == "en":
        return Voice("john", pace=1.15).say(text)
    made = subprocess.run(
        ["espeak-ng", "-v", "de", "-s", "170", "--stdout", "--stdin"],
        input=text.encode(),
        capture_output=True,
        check=True,
    )
    return np.asarray(resample_poly(waveform(made.stdout[44:]), 320, 441), np.float32)


def respaced(text: str, chance: random.Random) -> str:
    """A tenth of the long words are split, and a tenth of the spaces are lost."""
    words = [
        f"{w[: len(w) // 2]} {w[len(w) // 2 :]}" if len(w) > 5 and chance.random() < 0.1 else w for w in text.split()
    ]
    return "".join(word + " " * (chance.random() > 0.1) for word in words)


class Bench:
    def __init__(self, data: Path, work: Path, engine: Engine) -> None:
        self.data, self.work, self.engine = data, work, engine

    def _kept(self, key: object, make: Callable[[], Any]) -> Any:
        path = self.work / f"{sha256(repr(key).encode()).hexdigest()[:16]}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(make()))
        return pickle.loads(path.read_bytes())

    def read(self, texts: Sequence[str]) -> list[Content]:
        return list(self._kept(texts, lambda: list(self.engine.read_all(texts))))

    def documents(self, found: Rows) -> list[Document]:
        return [Document.of(content) for content in self.read([row["text"] for row in found])]

    def heard(self, texts: Sequence[str], language: str, noise: float = 0.0) -> list[tuple[Word, ...]]:
        """Synthesised, with white noise of so many times the speech's amplitude, and recognised."""

        def hear(text: str) -> list[Any]:
            sound = say(text, language)
            noisy = sound + np.random.default_rng(0).normal(0, noise * sound.std(), len(sound))
            return [
                self.engine.hear(block, language)
                for block in cut([(np.clip(noisy / 2, -1, 1) * 32_767).astype("<i2").tobytes()])
            ]

        return list(
            self._kept(
                (texts, noise),
                lambda: [tuple(w for job in jobs for w in job.result().words) for jobs in list(map(hear, texts))],
            )
        )

    def built_in(self) -> None:
        """A passage runs from the sentence that its label names until it has 45 words."""
        corpora = {
            name: {r["id"]: r["text"] for r in rows(self.data / f"topic-corpora/{name}.jsonl.gz")}
            for name in ("radio-transcripts", "gnad-german")
        }
        texts, topics = [], []
        for line in (Path(__file__).parent / "labels/topics.tsv").read_text().splitlines()[1:]:
            corpus, name, first, own = line.split("\t")
            sentences = re.split(r"(?<=[.?!]) ", corpora[corpus][name])[int(first) :]
            texts.append(
                next(text for count in range(1, 99) if len((text := " ".join(sentences[:count])).split()) >= 45)
            )
            topics.append(tuple(filter(None, own.split(","))))
        trial = Trial.run(classifiers(self.work)[0], Corpus(self.data, self.read(texts), topics))
        print(trial.figures("fusion"), {topic: round(f1, 2) for topic, f1 in trial.f1().items()})

    def table_3(self) -> None:
        german = rows(self.data / "topic-corpora/gnad-german.jsonl.gz")
        reuters = [rows(self.data / f"topic-corpora/reuters-r52-{part}.jsonl.gz") for part in ("train", "test")]
        self._conditions("de", [row for i, row in enumerate(german) if i % 4], german[::4])
        self._conditions("en", *reuters)

    def _conditions(self, language: str, train: Rows, test: Rows) -> None:
        topics = sorted({topic for row in train for topic in row["topics"]})
        labels, truth = labels_of(train, topics), labels_of(test, topics)

        def show(name: str, scores: dict[str, Any], own: Labels) -> None:
            print(
                language,
                name,
                {m: round(float(own[range(len(own)), s.argmax(axis=1)].mean()), 3) for m, s in scores.items()},
                flush=True,
            )

        def plain(words: Sequence[Word]) -> Document:
            return Document(words, (), np.zeros(384), language)

        def timed(name: str, *lessons: Any) -> Any:
            began, model = time.monotonic(), TRAINERS[name](*lessons)
            print(f"  {name} trained on {len(lessons[0])} in {time.monotonic() - began:.0f} s", file=sys.stderr)
            return model

        model = Classifier.fit(self.documents(train), labels, topics, {name: partial(timed, name) for name in TRAINERS})
        clean = [Document(d.words, (), d.vector, model.language) for d in self.documents(test)]
        show("clean", model.odds(clean, model.calibrations), truth)
        papers = [name for name in TRAINERS if name != "embedding"]
        show(
            "split and joined",
            model.odds([plain(written(respaced(r["text"], random.Random(0)))) for r in test], papers),
            truth,
        )
        glued = [[plain(written("".join(row["text"].split()))) for row in part] for part in (train, test)]
        show(
            "no spaces, in training too",
            {"mmi": TRAINERS["mmi"](glued[0], labels).scores(glued[1])} | model.odds(glued[1], ["hmm", "svm"]),
            truth,
        )
        some = random.Random(0).sample(range(len(test)), SPOKEN_TEXTS)
        openings = [" ".join(test[i]["text"].split()[:SPOKEN_WORDS]) for i in some]
        show("openings as text", model.odds([plain(written(text)) for text in openings], papers), truth[some])
        show(
            "openings recognised",
            model.odds([plain(words) for words in self.heard(openings, language)], papers),
            truth[some],
        )

    def _tracking(self, name: str) -> tuple[dict[str, str], Rows, list[Document], Labels]:
        about, found = (
            json.loads((self.data / "topic-tracking/descriptions.json").read_text()),
            rows(self.data / f"topic-tracking/{name}.jsonl.gz"),
        )
        return about, found, self.documents(found), labels_of(found, [*about])

    def wu(self) -> None:
        _, found, test, truth = self._tracking("test")
        for size in (10, 100):
            _, _, train, labels = self._tracking(f"train-{size}")
            models = {name: svm.ChiSquaredSvm.fit(train, labels, representations=[name]) for name in REPRESENTATIONS}
            print(
                size,
                {name: round(average_precision_score(truth, model.scores(test)), 3) for name, model in models.items()},
                flush=True,
            )
        some = [int(i) for column in truth.T for i in np.flatnonzero(column)[: SPOKEN_TEXTS // truth.shape[1]]]
        openings = [" ".join(found[i]["text"].split()[:SPOKEN_WORDS]) for i in some]
        lattices = self.heard(openings, "en", noise=1.4)
        best = [tuple(replace(word, confidence=1.0, rivals=()) for word in words) for words in lattices]
        for name, said in (("text", [*map(written, openings)]), ("best path", best), ("lattice", lattices)):
            documents = [Document(words, (), np.zeros(384), "en") for words in said]
            print(
                name,
                {
                    own: round(average_precision_score(truth[some], model.scores(documents)), 3)
                    for own, model in models.items()
                },
            )
        print("as heard:", text_of(best[0]), file=sys.stderr)

    def feedback(self) -> None:
        """A reader marks an interest's first ten alerts. It is scored on the other texts."""
        about, _, test, truth = self._tracking("test")
        world, figures = shipped_world(), []
        features, archive = (
            [world.features(d) for d in test],
            [world.features(d) for d in self._tracking("train-10")[2][::3]],
        )
        for described, true in zip(map(Document.of, self.read([*about.values()])), truth.T, strict=True):

            def odds(marked: Sequence[int], described: Document = described, true: Any = true) -> Any:
                model = subject.train(
                    world,
                    described,
                    [test[i] for i in marked if true[i]],
                    [test[i] for i in marked if not true[i]],
                    archive,
                )
                return model.scorer(features)[:, 0] @ model.weights + model.bias

            marked = np.flatnonzero(odds([]) > 0)[:10].tolist()
            rest = np.setdiff1d(range(len(test)), marked)
            figures.append(
                [
                    (average_precision_score(true[rest], own[rest]), f1_score(true[rest], own[rest] > 0))
                    for own in (odds([]), odds(marked))
                ]
            )
        print("MAP and F1, before and after:", np.mean(figures, axis=0).round(3).tolist())

    def speed(self) -> None:
        about, found, _, _ = self._tracking("test")
        _, _, train, labels = self._tracking("train-10")
        described = map(Document.of, self.read([*about.values()]))
        models = [
            subject.train(shipped_world(), own, [train[i] for i in np.flatnonzero(true)], [])
            for own, true in zip(described, labels.T, strict=True)
        ]
        matcher = Matcher(
            [
                Profile.model_construct(
                    email="",
                    interests=tuple(Interest.model_validate({"name": str(n), "about": "it"}) for n in range(1000)),
                )
            ]
        )
        judge = TopicJudge(
            matcher.interests,
            classifiers(self.work),
            {key: models[n % len(models)] for n, key in enumerate(matcher.interests)},
            {},
        )
        times = []
        for content in self.read([row["text"] for row in found])[::15]:
            began = time.perf_counter()
            matcher.match(Story("", Recording("", "text", "", ""), 0, 0, content), judge.judge(content)[1])
            times.append(1000 * (time.perf_counter() - began))
        print(
            f"1,000 interests: median {np.median(times[1:]):.0f} ms, 95% {np.percentile(times[1:], 95):.0f} ms a story"
        )


if __name__ == "__main__":
    with Engine(Settings()) as workers:
        getattr(
            Bench(Path(sys.argv[1]), Path(sys.argv[3] if sys.argv[3:] else mkdtemp()), workers),
            sys.argv[2].replace("-", "_"),
        )()
