"""Training and scoring topics on a user's labelled texts or recordings."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import average_precision_score, f1_score

from alertd.evaluation.stories import Trace, evidence_of
from alertd.inference.trained import Logistic
from alertd.ingest import examples
from alertd.pipeline.engine import Engine
from alertd.records.errors import InputError
from alertd.records.evidence import Passage
from alertd.records.stories import Content
from alertd.text.embedding import Vector
from alertd.topics.board import TopicScores
from alertd.topics.classifier import FUSION, TRAINERS, Classifier
from alertd.topics.documents import Document
from alertd.topics.method import Labels

log = logging.getLogger(__name__)
LEAST_EXAMPLES = 3  # of the commonest topic


@dataclass(frozen=True)
class Corpus:
    path: Path
    contents: Sequence[Content]
    topics: Sequence[tuple[str, ...]]

    def labels(self, names: Sequence[str]) -> Labels:
        return np.array([[name in own for name in names] for own in self.topics])


def whole(engine: Engine, path: Path) -> Content:
    """A recording as one story."""
    content = Content()
    for part in (
        s.content for s in Trace.of(evidence_of(engine, path), Logistic({}, -99)).segments if s.kind != "ticker"
    ):
        passages = (Passage(p.first + len(content.words), p.stop + len(content.words), p.vector) for p in part.passages)
        content = replace(
            part,
            words=content.words + part.words,
            screen=content.screen + part.screen,
            passages=(*content.passages, *passages),
        )
    if not content.words:
        raise InputError(f"{path}: nothing is said in it")
    return content


def read(engine: Engine, path: Path) -> Corpus:
    found = examples.read(path)
    if not any(example.topics for example in found):
        raise InputError(
            f"{path}: no example has a topic; give each a `topics` field or column, or use a folder for each topic"
        )
    log.info("Reading %d examples", len(found))
    texts = iter(list(engine.read_all([example.source for example in found if isinstance(example.source, str)])))
    contents = [next(texts) if isinstance(example.source, str) else whole(engine, example.source) for example in found]
    return Corpus(path, contents, [example.topics for example in found])


def train(corpus: Corpus, method: str = FUSION) -> Classifier:
    counts = Counter(topic for topics in corpus.topics for topic in topics)
    labels = corpus.labels(sorted(counts))
    if max(counts.values()) < LEAST_EXAMPLES or (~labels).sum() < LEAST_EXAMPLES:
        raise InputError(
            f"{corpus.path}: training needs at least {LEAST_EXAMPLES} texts on a topic, and as many that are not on it"
        )
    log.info("Training %d topics", len(counts))
    trainers = TRAINERS if method == FUSION else {method: TRAINERS[method]}
    return Classifier.fit([Document.of(content) for content in corpus.contents], labels, sorted(counts), trainers)


@dataclass(frozen=True)
class Figures:
    method: str
    accuracy: float  # how often the likeliest topic is a true one, among texts that have one
    map: float
    f1: float  # at the default threshold, averaged over topics


@dataclass(frozen=True)
class Trial:
    topics: Sequence[str]
    labels: Labels
    scores: dict[str, Vector]

    @classmethod
    def run(cls, classifier: Classifier, corpus: Corpus) -> Trial:
        if unknown := sorted({topic for topics in corpus.topics for topic in topics} - {*classifier.topics}):
            raise InputError(
                f"{corpus.path}: the model has no topic {', '.join(unknown)}; it has {', '.join(classifier.topics)}"
            )
        rows = [TopicScores(classifier, content, set(classifier.calibrations)).scores for content in corpus.contents]
        return cls(
            classifier.topics,
            corpus.labels(classifier.topics),
            {name: np.array([row[name] for row in rows]) for name in classifier.calibrations},
        )

    def f1(self, method: str = FUSION) -> dict[str, float]:
        columns = zip(self.topics, self.labels.T, self.scores[method].T, strict=True)
        return {topic: float(f1_score(true, score >= 0.5)) for topic, true, score in columns if true.any()}

    def figures(self, method: str) -> Figures:
        scores, labelled = self.scores[method], self.labels.any(axis=1)
        right = self.labels[np.arange(len(scores)), scores.argmax(axis=1)]
        precisions = [
            average_precision_score(true, own) for true, own in zip(self.labels.T, scores.T, strict=True) if true.any()
        ]
        return Figures(
            method,
            float(right[labelled].mean()),
            float(np.mean(precisions)),
            float(np.mean([*self.f1(method).values()])),
        )

    def draw_confusions(self, path: Path) -> None:
        from matplotlib.figure import Figure

        counts = self.labels.T.astype(int) @ np.eye(len(self.topics), dtype=int)[self.scores[FUSION].argmax(axis=1)]
        size, names = max(5.0, 0.3 * len(self.topics) + 2), [topic.replace("$", r"\$") for topic in self.topics]
        figure = Figure((size, size), layout="constrained")
        axes = figure.subplots()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts).tolist():
            axes.text(
                column,
                row,
                counts[row, column],
                ha="center",
                va="center",
                size=7,
                color="white" if shares[row, column] > 0.5 else "black",
            )
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="likeliest topic", ylabel="true topic")
        figure.savefig(path, dpi=110)
