"""How far a long job has got."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from alertd.records.errors import InputError


@dataclass(frozen=True)
class Progress:
    path: Path
    done: float
    total: float | None


def strictly[T](events: Iterable[T | Progress | InputError]) -> Iterator[T]:
    """The results alone, for a job in which one bad input spoils the whole."""
    for event in events:
        if isinstance(event, InputError):
            raise event
        if not isinstance(event, Progress):
            yield event
