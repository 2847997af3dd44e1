"""Word errors and calibration, against transcripts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from alertd.ingest import files, tables
from alertd.pipeline import transcripts
from alertd.pipeline.engine import Engine
from alertd.records.errors import InputError
from alertd.records.progress import strictly


@dataclass(frozen=True)
class Figures:
    words: int
    errors: int
    word_error_rate: float
    calibration_error: float


def plain(text: str) -> list[str]:
    """Case and punctuation aside."""
    return re.findall(r"[\w']+", re.sub(r"\bmr\b", "mister", text.lower().replace("’", "'")))


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """The mean distance between confidence and accuracy, over bins of confidence."""
    places = np.minimum((np.array(confidences) * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, np.subtract(confidences, right))).sum() / max(len(right), 1))


def references(paths: Iterable[Path]) -> dict[Path, str]:
    return {path: tables.read_text(path.with_suffix(".txt")) for path in strictly(files.expand(paths, only_media=True))}


def score(engine: Engine, said: Mapping[Path, str], language: str | None = None) -> Figures:
    total = errors = 0
    confidences: list[float] = []
    right: list[bool] = []
    for transcript in strictly(transcripts.transcribe(engine, said, language)):
        heard = [(text, word.confidence) for word in transcript.words for text in plain(word.text)]
        edits = Levenshtein.editops(reference := plain(said[transcript.path]), [text for text, _ in heard])
        wrong = {edit.dest_pos for edit in edits if edit.tag != "delete"}
        total, errors = total + len(reference), errors + len(edits)
        confidences += [confidence for _, confidence in heard]
        right += [index not in wrong for index in range(len(heard))]
    if not total:
        raise InputError("the transcripts hold no words")
    return Figures(total, errors, errors / total, calibration_error(confidences, right))
