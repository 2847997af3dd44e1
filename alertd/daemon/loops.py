"""Long-running work, on threads that survive errors and show whether they are making progress."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread

from alertd.records.errors import AlertdError
from alertd.store.database import STORAGE_ERRORS, Database

log = logging.getLogger(__name__)
STUCK = 1200.0  # seconds for one round; longer than a worker may take over a job
_LONGEST_WAIT = 30.0
Round = Callable[[], object]


class Loop(Thread):
    """Calls one round of work again and again, and waits longer after each failure."""

    def __init__(self, name: str, state: Path, prepare: Callable[[Database], Round], pause: float) -> None:
        super().__init__(name=name, daemon=True)
        self._state, self._prepare, self._pause = state, prepare, pause
        self._stopping, self._beat = Event(), time.monotonic()
        self.error: str | None = None

    def stop(self) -> None:
        self._stopping.set()

    @property
    def healthy(self) -> bool:
        return self.is_alive() and time.monotonic() - self._beat < STUCK + self._pause

    def run(self) -> None:
        with Database(self._state) as db:
            work, wait = self._prepare(db), 0.0
            while not self._stopping.wait(wait):
                try:
                    work()
                    wait, self.error = self._pause, None
                except Exception as error:
                    if str(error) != self.error and not self._stopping.is_set():
                        log.error(
                            "%s: %s", self.name, error, exc_info=not isinstance(error, (AlertdError, *STORAGE_ERRORS))
                        )
                    wait, self.error = max(self._pause, min(2 * wait + 1, _LONGEST_WAIT)), str(error)
                self._beat = time.monotonic()
