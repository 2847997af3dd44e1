"""What the pages need from the process that serves them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from alertd.config.profiles import Profile
from alertd.config.settings import Settings
from alertd.pipeline.engine import Engine


@dataclass(frozen=True)
class Site:
    state: Path
    settings: Callable[[], Settings]
    profiles: Callable[[], Mapping[str, Profile]]
    engine: Engine
    clock: Callable[[], float]
    healthy: Callable[[], bool] = lambda: True
