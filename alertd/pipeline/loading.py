"""The models of a worker process. Their libraries are imported on first use, so that callers start quickly."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, cast

from alertd.inference.cache import MEANING, SPEECH, ensure

if TYPE_CHECKING:
    from alertd.speech.model import SpeechModel
    from alertd.text.embedding import Embedder
    from alertd.video.ocr import Ocr

_locks: dict[object, Lock] = {}


@cache
def _loaded(kind: Callable[[Path], object], folder: Path) -> object:
    return kind(folder)


def _model[T](kind: Callable[[Path], T], folder: Path) -> T:
    """One copy in each process, whichever thread asks first."""
    with _locks.setdefault(kind, Lock()):
        return cast(T, _loaded(kind, folder))


def speech_model(models: Path) -> SpeechModel:
    from alertd.speech.model import SpeechModel

    return _model(SpeechModel, ensure(SPEECH, models))


def embedder(models: Path) -> Embedder:
    from alertd.text.embedding import Embedder

    return _model(Embedder, ensure(MEANING, models))


def ocr() -> Ocr:
    from alertd.video.ocr import Ocr, model_folder

    return _model(Ocr, model_folder())


def warm_up(models: Path, load: Callable[[Path], object]) -> None:
    load(models)
