"""The local executor: a few processes, each with a few threads that share one copy of the models."""

import multiprocessing
import os
import signal
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

import psutil

from alertd.records.errors import AlertdError

_THREADS = 4  # beyond this they queue for the interpreter lock
_PROCESS_BYTES = 2_000_000_000
_STUCK = 900.0  # seconds for one job
_Job = tuple[Future[Any], Callable[..., Any], tuple[Any, ...], dict[str, Any]]


class WorkerLost(AlertdError):
    """A worker died while it had this job, which may or may not be the cause."""


def _serve(connection: Connection, threads: int) -> None:
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.nice(5)  # capture and mail come first
    sending = Lock()

    def work(number: int, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        try:
            outcome = True, function(*arguments, **keywords)
        except AlertdError as error:
            outcome = False, error
        except Exception:  # a library's own error may not survive pickling
            outcome = False, RuntimeError(traceback.format_exc())
        with sending, suppress(OSError):
            connection.send((number, *outcome))

    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            pool.submit(work, *connection.recv())
    except EOFError, OSError:  # the parent has gone, however it went
        os._exit(0)


class _Worker:
    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, threads), daemon=True)
        self.process.start()
        theirs.close()
        self._replies: dict[int, SimpleQueue[tuple[bool, Any]]] = {}
        self._numbers, self._sending, self.alive = count(), Lock(), True
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, *outcome = self._connection.recv()
                self._replies[number].put((outcome[0], outcome[1]))
        self.alive = False
        self.process.join()
        with self._sending:
            self._connection.close()

    def call(self, *job: Any) -> Any:
        number, deadline = next(self._numbers), time.monotonic() + _STUCK
        reply = self._replies[number] = SimpleQueue()
        with self._sending, suppress(OSError):
            self._connection.send((number, *job))
        while self.alive or not reply.empty():
            with suppress(Empty):
                succeeded, result = reply.get(timeout=0.5)
                del self._replies[number]
                if succeeded:
                    return result
                raise result
            if time.monotonic() > deadline:
                self.process.kill()
        raise WorkerLost("the analysis process died; was it short of memory?")


def usable_cores() -> int:
    return os.process_cpu_count() or 1


class LocalWorkers(Executor):
    """Processes start when first needed, and again after they die."""

    def __init__(self, cores: int | None = None) -> None:
        self.slots = cores or usable_cores()
        processes = max(1, min(-(-self.slots // _THREADS), psutil.virtual_memory().available // _PROCESS_BYTES))
        self._threads = -(-self.slots // processes)
        self._workers: list[_Worker | None] = [None] * processes
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._starting, self._closed = Lock(), False
        for slot in range(self.slots):
            Thread(target=self._feed, args=(slot % processes,), daemon=True).start()

    def _worker(self, place: int) -> _Worker:
        with self._starting:
            if self._closed:
                raise WorkerLost("alertd is stopping")
            worker = self._workers[place]
            if worker is None or not worker.alive:
                worker = self._workers[place] = _Worker(self._threads)
            return worker

    def _feed(self, place: int) -> None:
        while job := self._jobs.get():
            if job[0].set_running_or_notify_cancel():
                try:
                    job[0].set_result(self._worker(place).call(*job[1:]))
                except Exception as error:
                    job[0].set_exception(error)

    def submit[**P, T](self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, fn, args, kwargs))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends the workers at once. Their jobs are pure, so nothing is lost but time."""
        with self._starting:
            self._closed = True
        for _ in range(self.slots):
            self._jobs.put(None)
        for worker in filter(None, self._workers):
            worker.process.kill()


def ahead[T](items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each drawn `count` early, so that jobs submitted in drawing them keep the workers busy."""
    drawn: deque[T] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > count:
            yield drawn.popleft()
    yield from drawn
