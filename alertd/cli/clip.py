from pathlib import Path
from typing import Annotated

import typer

from alertd.cli.options import Config, State, load_settings, parsed
from alertd.records.errors import InputError, UsageError

_TIME = "in the recording, as 190.5 or 3:10. By default the story's."


def command(
    name: Annotated[str, typer.Argument(metavar="STORY", help="A story's id, as search and replay --json show it.")],
    start: Annotated[str | None, typer.Option(metavar="TIME", help=f"The start {_TIME}")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help=f"The end {_TIME}")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default clip-STORY.mp4 or .m4a.")
    ] = None,
    config: Config = None,
    state: State = None,
) -> None:
    """Save a story, or part of it, as MP4 or M4A with subtitles."""
    settings = load_settings(config, state=state)

    from alertd.delivery import clips
    from alertd.records.units import from_clock
    from alertd.store import stories
    from alertd.store.database import Database

    first, last = parsed("--start", start, from_clock), parsed("--end", end, from_clock)
    with Database(settings.state, create=False) as db:
        if not (story := stories.get(db, name)):
            raise UsageError(f"there is no story {name}; `alertd search` shows their ids")
        try:
            clip, suffix = clips.render(
                db, story, story.start if first is None else first, story.end if last is None else last
            )
        except InputError as error:
            raise InputError(f"story {name}: {error}") from error
    path = output or Path(f"clip-{name}{suffix}")
    with path.open("xb") as file:
        file.write(clip)
    print(path)
