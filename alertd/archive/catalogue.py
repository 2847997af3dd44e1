"""What the names that users type refer to: channels, topics and profiles."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from alertd.config import document, profiles
from alertd.config.fields import choose
from alertd.config.profiles import Known, Profile
from alertd.config.settings import Settings
from alertd.records.errors import UsageError
from alertd.store import recordings
from alertd.store.database import FILE, Database
from alertd.store.stories import Scope


def known(settings: Settings, more_channels: Iterable[str] = ()) -> Known:
    """The channels of the settings and of the archive, and the built-in and trained topics."""
    from alertd.matching.subjects import classifiers  # slow to import, and a search needs none

    channels = [*(channel.name for channel in settings.channels), *more_channels]
    if (settings.state / FILE).exists():
        with Database(settings.state) as db:
            channels += recordings.channels(db)
    return Known(channels, [topic for model in classifiers(settings.state) for topic in model.topics])


def scope(
    db: Database, settings: Settings, names: Sequence[str], first: datetime | None, last: datetime | None
) -> Scope:
    try:
        channels = [
            choose(name, [*recordings.channels(db), *(c.name for c in settings.channels)], "channel") for name in names
        ]
    except ValueError as error:
        raise UsageError(f"--channel: {error}") from error
    if first and last and first > last:
        raise UsageError("--from is after --to")
    return Scope.of_days(channels, first and first.date(), last and last.date(), settings.zone)


def profile(settings: Settings, name: str) -> Profile:
    """By its name or its file. Any mistake in it is an error here."""
    path = Path(name)
    if path.suffix.lower() not in (".yaml", ".yml"):
        paths = {file.stem: file for file in profiles.files(settings.profiles)} if settings.profiles.is_dir() else {}
        try:
            path = paths[name if name in paths else choose(name, paths, "profile")]
        except ValueError as error:
            raise UsageError(f"{settings.profiles}: {error}") from error
    elif not path.exists() and (settings.profiles / path).exists():
        path = settings.profiles / path
    source = document.read(path)
    loaded = profiles.interpret(source, known(settings))
    if source.problems or not loaded:
        raise UsageError("\n".join(map(str, source.problems)))
    return loaded
