"""The options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alertd.records.errors import UsageError

if TYPE_CHECKING:
    from alertd.config.settings import Settings

Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings. By default ./alertd.yaml, then /etc/alertd/alertd.yaml.")
]
Profiles = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of profiles.")]
State = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of the archive and the outbox.")]
Models = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of built models.")]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="The language spoken, such as de.")]
Channels = Annotated[
    list[str] | None, typer.Option("--channel", metavar="NAME", help="Only this channel. May be repeated.")
]
Since = Annotated[
    datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], metavar="DAY", help="The first day, as 2024-03-31.")
]
Until = Annotated[
    datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], metavar="DAY", help="The last day, included.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProfileName = Annotated[str, typer.Argument(metavar="PROFILE", help="A profile's name, or its file.")]


def overrides(**paths: Path | None) -> dict[str, Path]:
    return {name: path.absolute() for name, path in paths.items() if path}


def load_settings(config: Path | None, **paths: Path | None) -> Settings:
    """With any folders that were named on the command line. This also sets up logging."""
    from alertd.cli.console import start_logging
    from alertd.config import settings
    from alertd.media import ffmpeg

    start_logging()
    loaded = settings.load(settings.locate(config)).model_copy(update=overrides(**paths))
    ffmpeg.use(loaded.ffmpeg)
    return loaded


def parsed[T](option: str, text: str | None, parse: Callable[[str], T]) -> T | None:
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from error
