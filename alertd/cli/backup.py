from pathlib import Path
from typing import Annotated

import typer

from alertd.cli.options import Config, State, load_settings


def command(target: Annotated[Path, typer.Argument(metavar="DIR")], config: Config = None, state: State = None) -> None:
    """Copy the store, saved clips and trained models to a new folder, also while the daemon runs."""
    settings = load_settings(config, state=state)

    from alertd.archive.backup import back_up
    from alertd.store.database import Database

    with Database(settings.state, create=False) as db:
        back_up(db, target)
    print(target)
