"""Standard error: logs, problems and progress."""

import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress as Bars

from alertd.records.errors import InputError
from alertd.records.progress import Progress

_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


def harmless(text: object) -> str:
    """Broadcast text and file names must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(text))


def tell(text: object) -> None:
    print(harmless(text), file=sys.stderr)


class _Log(logging.Handler):
    """Under journald each line carries its priority, and no time."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = (
            f"<{_PRIORITIES.get(record.levelno, 2)}>"
            if "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty()
            else ""
        )
        try:
            tell("\n".join(prefix + line for line in self.format(record).splitlines()))
        except OSError:  # a log on a full disk must not stop the work
            return


def start_logging(*, timed: bool = False) -> None:
    timed = timed and "JOURNAL_STREAM" not in os.environ
    logging.basicConfig(handlers=[_Log()], format="%(asctime)s %(message)s" if timed else "%(message)s", force=True)
    logging.getLogger("alertd").setLevel(logging.INFO)
    # It warns whenever a job is still running at its next turn.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


class Tally:
    """Shows progress and errors among a stream of events, and passes on the rest."""

    def __init__(self) -> None:
        self.failures = 0

    def fail(self, problem: object) -> None:
        self.failures += 1
        tell(problem)

    def watch[T](self, events: Iterable[T | Progress | InputError]) -> Iterator[T]:
        with bars() as shown:
            task = shown.add_task("Starting", total=None)
            for event in events:
                if isinstance(event, Progress):
                    shown.update(
                        task,
                        description=harmless(event.path.name).replace("[", "("),
                        completed=event.done,
                        total=event.total,
                    )
                elif isinstance(event, InputError):
                    self.fail(event)
                else:
                    yield event


@contextmanager
def bars() -> Iterator[Bars]:
    console = Console(stderr=True, soft_wrap=True)
    with Bars(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    ) as shown:
        yield shown
