"""Asks the topic models what each interest wants to know."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from alertd.config.profiles import Interest
from alertd.inference import files
from alertd.inference.trained import shipped
from alertd.matching.interests import Key
from alertd.records.alerts import Verdict
from alertd.records.stories import Content
from alertd.text.embedding import Vector, mean
from alertd.topics.board import SubjectBoard, TopicScores
from alertd.topics.classifier import FUSION, TRAINERS, Classifier
from alertd.topics.subject import Subject
from alertd.topics.world import shipped_world

TOPICS_FILE = "topics.npz"
Marks = Mapping[Key, Sequence[tuple[Content, bool]]]
_LIKE_REJECTED, _CLEARLY_MORE = 0.6, 0.15  # cosines


@cache
def _built_in() -> Classifier:
    return files.load(Classifier, shipped(TOPICS_FILE))


def classifiers(state: Path) -> list[Classifier]:
    """The built-in topics, then any that `train topics` has made, which replace those of the same name."""
    return [_built_in(), *([files.load(Classifier, state / TOPICS_FILE)] if (state / TOPICS_FILE).exists() else [])]


def _marked(marks: Sequence[tuple[Content, bool]], relevant: bool) -> Vector:
    return np.array([mean(content.passages) for content, mark in marks if mark == relevant])


class TopicJudge:
    def __init__(
        self,
        interests: Mapping[Key, Interest],
        models: Sequence[Classifier],
        subjects: Mapping[Key, Subject],
        marks: Marks,
    ) -> None:
        """An interest whose subject is not among `subjects` matches nothing."""
        self._models, self._keys = models, list(subjects)
        self._topical = {key: interest for key, interest in interests.items() if interest.topics}
        self._untrained = [key for key, interest in interests.items() if interest.has_subject and key not in subjects]
        self._methods = {FUSION, *(interest.method for interest in self._topical.values())}
        names = [interests[key].about or "the subject of your examples" for key in subjects]
        methods = [interests[key].method for key in subjects]
        self._board = SubjectBoard(shipped_world(), [*subjects.values()], methods, names) if subjects else None
        # Marks train a subject. For any other interest they can only rule out stories like those marked "not relevant".
        plain = (key for key in marks if key in interests and not interests[key].has_subject)
        pairs = {key: (_marked(marks[key], True), _marked(marks[key], False)) for key in plain}
        self._vetoes = {key: pair for key, pair in pairs.items() if len(pair[0]) and len(pair[1]) > 1}

    def vetoes(self, content: Content) -> dict[Key, list[Verdict]]:
        vector = mean(content.passages)
        return {
            key: [Verdict(0.0, "like stories that you marked as not relevant")]
            for key, (liked, rejected) in self._vetoes.items()
            if (rejected @ vector).max() > max(_LIKE_REJECTED, (liked @ vector).max() + _CLEARLY_MORE)
        }

    def verdicts(self, content: Content) -> dict[Key, list[Verdict]]:
        """Each interest's, at no cost if none asks the models."""
        return self.judge(content)[1] if self._topical or self._keys or self._untrained else self.vetoes(content)

    def judge(self, content: Content, *, explain: bool = False) -> tuple[dict[str, Verdict], dict[Key, list[Verdict]]]:
        """Every topic's verdict, and each interest's."""
        verdicts = self.vetoes(content)
        if not content.passages:
            asking = [*self._topical, *self._keys, *self._untrained]
            return {}, verdicts | {key: [Verdict(0.0, "no words to judge its subject by")] for key in asking}
        scored = [
            TopicScores(model, content, {*self._methods, *(TRAINERS if explain else ())}) for model in self._models
        ]
        owner = {topic: scores for model, scores in zip(self._models, scored, strict=True) for topic in model.topics}
        ask = cache(lambda topic, method: owner[topic].verdict(topic, method))
        for key, interest in self._topical.items():
            answers = (ask(topic, interest.method) for topic in interest.topics if topic in owner)
            verdicts.setdefault(key, []).append(
                max(answers, key=lambda verdict: verdict.score, default=Verdict(0.0, "unknown topic"))
            )
        for key, verdict in zip(
            self._keys, self._board.verdicts(content, explain=explain) if self._board else (), strict=True
        ):
            verdicts.setdefault(key, []).append(verdict)
        for key in self._untrained:
            verdicts.setdefault(key, []).append(Verdict(0.0, "its model is not trained"))
        return {topic: scores.verdict(topic, reasons=False) for topic, scores in owner.items()}, verdicts
