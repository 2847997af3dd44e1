"""Sends blocks to the cluster. Whatever it cannot do, for any reason, is done on the local cores."""

import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from hashlib import sha256
from threading import Event, Lock, Thread
from typing import Any

from distributed import Client
from msgspec.structs import replace

from alertd.config.settings import Cluster
from alertd.pipeline.cluster import nodes
from alertd.pipeline.cluster.trust import edition, security
from alertd.records.evidence import Block, Brief, Evidence

log = logging.getLogger(__name__)
Analyse = Callable[[Block, Brief], Future[Evidence]]
_POLL, _ANSWER, _STUCK = 1.0, 5.0, 120.0  # seconds: between looks at the cluster, for its answer, and for one block


class RemoteWorkers:
    def __init__(self, cluster: Cluster, locally: Analyse) -> None:
        self._address, self._security, self._edition = cluster.address, security(cluster), edition()
        self._locally, self._looked, self._closed = locally, Event(), Event()
        self._client: Any = None
        self._workers: dict[str, int] = {}  # the threads at each address
        self._lists: dict[str, str] = {}  # the digest of the watch list that each was last sent
        self._sending = Lock()
        Thread(target=self._stay_connected, daemon=True).start()

    @property
    def slots(self) -> int:
        """The threads of the workers that have our version and models."""
        self._looked.wait()
        return sum(self._workers.values())

    def _note(self, workers: dict[str, int], lack: str) -> None:
        if workers != self._workers or not self._looked.is_set():
            if workers:
                log.info("Analysing on %d cores of the cluster", sum(workers.values()))
            elif not self._closed.is_set():
                log.warning("Analysing on the local cores: %s %s", self._address, lack)
        self._workers = workers
        self._looked.set()

    def _follow(self, client: Any) -> None:
        self._client = client
        while not self._closed.is_set():
            workers = client.sync(client.scheduler.identity, callback_timeout=_ANSWER)["workers"]
            ours = {at: worker["nthreads"] for at, worker in workers.items() if self._edition in worker["resources"]}
            self._note(ours, f"has no worker with {self._edition}")
            self._closed.wait(_POLL)

    def _stay_connected(self) -> None:
        while not self._closed.is_set():
            client = None
            try:
                client = Client(self._address, security=self._security, timeout=_ANSWER, set_as_default=False)
                self._follow(client)
            except Exception as error:  # Dask has many ways to say that a connection has gone
                log.debug("The cluster: %r", error)
            self._note({}, "does not answer, or has another certificate")
            if client:
                with suppress(Exception):
                    client.close(timeout=_ANSWER)
            self._closed.wait(_POLL)

    def _brief_workers(self, digest: str, names: tuple[str, ...]) -> list[str]:
        """Those that have this watch list, after sending it to any that lack it."""
        with self._sending:
            self._lists = {at: self._lists.get(at, "") for at in self._workers}
            if new := [at for at, own in self._lists.items() if own != digest]:
                options = {"workers": new, "on_error": "ignore", "callback_timeout": _ANSWER}
                self._lists |= dict.fromkeys(self._client.run(nodes.watch, digest, names, **options), digest)
            return [at for at, own in self._lists.items() if own == digest]

    def _remotely(self, block: Block, brief: Brief) -> Evidence:
        digest, job = sha256("\n".join(brief.names).encode()).hexdigest(), (block, replace(brief, names=()))
        workers, deadline = self._brief_workers(digest, brief.names), time.monotonic() + _STUCK
        if not workers:
            raise ConnectionError("no worker took the watch list")
        task = self._client.submit(nodes.analyse, pickle.dumps(job), digest, pure=False, workers=workers)
        try:
            while self._workers.keys() & workers and time.monotonic() < deadline:
                with suppress(TimeoutError):
                    evidence: Evidence = pickle.loads(task.result(timeout=_ANSWER))
                    return evidence
            raise TimeoutError("no worker answered")
        finally:
            task.release()

    def _evidence(self, block: Block, brief: Brief) -> Evidence:
        try:
            if self.slots:
                return self._remotely(block, brief)
        except Exception as error:
            self._lists = {}  # a worker may have lost its list
            log.warning("A block is analysed locally, since the cluster failed it: %s", repr(error)[:200])
        return self._locally(block, brief).result()

    def analyse(self, block: Block, brief: Brief) -> Future[Evidence]:
        future: Future[Evidence] = Future()

        def run() -> None:
            try:
                future.set_result(self._evidence(block, brief))
            except Exception as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        Thread(target=run, daemon=True).start()
        return future

    def close(self) -> None:
        self._closed.set()
