"""The workers, with the models that they need.

Jobs are imported when first asked for, so that the workers can start while their caller is still importing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Self

from alertd.config.settings import Settings
from alertd.inference.cache import MEANING, SPEECH, ensure
from alertd.pipeline import loading
from alertd.pipeline.workers import LocalWorkers, ahead
from alertd.records.evidence import Block, Brief, Captions, Evidence, NameCheck, Word
from alertd.records.stories import Content

if TYPE_CHECKING:
    from alertd.pipeline.cluster.client import RemoteWorkers
    from alertd.speech.candidates import Candidate
    from alertd.speech.transcriber import Heard

TEXTS_PER_JOB = 16


class Engine:
    """Models are fetched here, in the caller's process, before any job needs them."""

    def __init__(self, settings: Settings, *, spread: bool = False) -> None:
        """With `spread`, blocks go to the cluster if the settings name one."""
        self.models: Path = settings.models
        self._executor = LocalWorkers(settings.cores)
        self._remote: RemoteWorkers | None = None
        if spread and settings.cluster:
            from alertd.pipeline.cluster import client

            self._remote = client.RemoteWorkers(settings.cluster, self._analyse_locally)

    @property
    def slots(self) -> int:
        """How many blocks can be analysed at once, just now."""
        return (self._remote.slots if self._remote else 0) or self._executor.slots

    def warm_up(self, *, speech: bool, meaning: bool, fetch: bool = False) -> None:
        """Starts loading models, while the caller does other work. Without `fetch`, only those that are built."""
        for model, load, needed in ((SPEECH, loading.speech_model, speech), (MEANING, loading.embedder, meaning)):
            if needed and fetch:
                ensure(model, self.models)
            if needed and not self._remote and model.folder(self.models).is_dir():
                self._executor.submit(loading.warm_up, self.models, load)

    def submit[**P, T](self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """Any pure function that needs no model."""
        return self._executor.submit(job, *args, **kwargs)

    def ahead[T](self, items: Iterable[T]) -> Iterator[T]:
        return ahead(items, 3 * self.slots)

    def hear(self, block: Block, language: str | None) -> Future[Heard]:
        from alertd.pipeline.analysis import hear

        ensure(SPEECH, self.models)
        return self._executor.submit(hear, block, Brief(self.models, language))

    def analyse(
        self, block: Block, language: str | None, names: tuple[str, ...], captions: Captions = "beside"
    ) -> Future[Evidence]:
        analyse = self._remote.analyse if self._remote else self._analyse_locally
        return analyse(block, Brief(self.models, language, names, captions))

    def _analyse_locally(self, block: Block, brief: Brief) -> Future[Evidence]:
        from alertd.pipeline.analysis import analyse

        for model in (SPEECH, MEANING) if block.pcm else (MEANING,):
            ensure(model, self.models)
        return self._executor.submit(analyse, block, brief)

    def read(self, texts: Sequence[str], language: str | None = None) -> Future[list[Content]]:
        from alertd.pipeline.analysis import read_texts

        ensure(MEANING, self.models)
        return self._executor.submit(read_texts, texts, Brief(self.models, language))

    def read_all(self, texts: Sequence[str]) -> Iterator[Content]:
        """Only a few jobs wait at a time, so that live work is never far down the queue."""
        jobs = (self.read(texts[first : first + TEXTS_PER_JOB]) for first in range(0, len(texts), TEXTS_PER_JOB))
        return (content for job in ahead(jobs, self._executor.slots) for content in job.result())

    def listen(
        self, block: Block, words: Sequence[Word], candidates: Sequence[Candidate], language: str
    ) -> Future[list[NameCheck]]:
        from alertd.pipeline.analysis import listen_again

        ensure(SPEECH, self.models)
        return self._executor.submit(listen_again, block, words, candidates, Brief(self.models, language))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._remote:
            self._remote.close()
        self._executor.shutdown(wait=False, cancel_futures=True)
