"""The settings and profiles in force.

A broken edit keeps the last good version, which is stored, so also after a restart.
"""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from alertd.archive import catalogue
from alertd.config import document, profiles, settings
from alertd.config.document import Document
from alertd.config.profiles import Known, Profile
from alertd.config.settings import Settings
from alertd.matching.subjects import TOPICS_FILE
from alertd.records.errors import UsageError
from alertd.store.database import Database

log = logging.getLogger(__name__)
Overrides = Mapping[str, Path]  # from the command line


@dataclass(frozen=True)
class Fault:
    problems: list[str]
    email: str | None = None  # of the subscriber, for a profile
    replaced: bool = True  # by its last good version


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    profiles: dict[str, Profile] = field(default_factory=dict)
    settings_fault: Fault | None = None
    faults: dict[str, Fault] = field(default_factory=dict)  # by profile

    @property
    def problems(self) -> list[str]:
        return [
            problem for fault in (self.settings_fault, *self.faults.values()) if fault for problem in fault.problems
        ]


def _pointer(path: Path) -> Path:
    """Where the state folder of a settings file is noted, since a broken file cannot say."""
    home = Path(os.environ.get("STATE_DIRECTORY") or user_state_path("alertd"))
    return home / f"state-of-{sha256(os.fsencode(path.absolute())).hexdigest()[:16]}"


def state_folder(path: Path, overrides: Overrides) -> Path:
    source = document.read(path)
    if "state" in overrides:
        return overrides["state"]
    if loaded := settings.interpret(source):
        if loaded.state != Settings.model_validate({}, context={"folder": path.parent}).state:
            _pointer(path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _pointer(path).write_bytes(os.fsencode(loaded.state))
        return loaded.state
    known = Path(os.fsdecode(_pointer(path).read_bytes())) if _pointer(path).exists() else path.parent / "state"
    if not known.exists():
        raise UsageError("\n".join(map(str, source.problems)))
    return known


def _last_good(db: Database, source: Document) -> Document | None:
    """Stores a good file; for a broken one, gives the text stored before."""
    name = f"last good {source.path.absolute()}"
    if source.problems:
        return document.read(source.path, text) if (text := db.fact(name)) is not None else None
    if db.fact(name) != source.text:
        db.set_fact(name, source.text)
    return None


def _profile(db: Database, source: Document, known: Known) -> tuple[Profile | None, Fault | None]:
    profile = profiles.interpret(source, known)
    saved = _last_good(db, source)
    earlier = profiles.interpret(saved, known) if saved else None
    if not source.problems:
        return profile, None
    email = next((version.email for version in (earlier, profile) if version), None)
    return earlier or profile, Fault([str(problem) for problem in source.problems], email, bool(earlier))


def load(db: Database, path: Path, overrides: Overrides, previous: Configuration | None = None) -> Configuration:
    source = document.read(path)
    loaded = settings.interpret(source)
    saved = _last_good(db, source)
    loaded = loaded or (settings.interpret(saved) if saved else None)
    if not loaded:
        raise UsageError("\n".join(map(str, source.problems)))
    loaded = loaded.model_copy(update={**overrides, "state": db.state})
    fault = Fault([str(problem) for problem in source.problems]) if source.problems else None

    known = catalogue.known(loaded)
    sources, problems = profiles.read_all(loaded.profiles)
    found = {source.path.stem: _profile(db, source, known) for source in sources}
    usable = {name: profile for name, (profile, _) in found.items() if profile}
    faults = {name: fault for name, (_, fault) in found.items() if fault}
    if problems:
        faults[""] = Fault([str(problem) for problem in problems])
        usable = usable if sources or not previous else previous.profiles  # the whole folder is out of reach
    return Configuration(loaded, usable, fault, faults)


def fingerprint(path: Path, current: Configuration, examples: list[Path]) -> object:
    """Changes when any file that the configuration is read from does."""

    def version(file: Path) -> object:
        try:
            status = file.stat()
        except OSError:
            return None
        return file, status.st_ino, status.st_size, status.st_ctime_ns

    folder = current.settings.profiles
    return [
        version(file)
        for file in (path, folder, *sorted(folder.glob("*")), current.settings.state / TOPICS_FILE, *examples)
    ]
