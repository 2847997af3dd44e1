from typing import Annotated

import typer

from alertd.cli.options import Config, Models, Profiles, State, load_settings, overrides
from alertd.records.errors import UsageError


def command(
    connect: Annotated[bool, typer.Option("--connect", help="Also try the streams and the mail server.")] = False,
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Check settings, profiles and models, and estimate the load."""
    from alertd.cli.console import harmless
    from alertd.config import profiles as profile_files
    from alertd.config import settings
    from alertd.daemon import checks

    try:
        loaded = load_settings(config, profiles=profiles, state=state, models=models)
    except UsageError as error:  # the profiles' mistakes are shown in the same run
        folder = (
            overrides(profiles=profiles).get("profiles")
            or (settings.locate(config) or settings.SEARCHED[0]).parent / "profiles"
        )
        problems = profile_files.load(folder, profile_files.Known())[1] if folder.is_dir() else []
        raise UsageError("\n".join([str(error), *map(str, problems)])) from error
    levels = set()
    for finding in checks.run(loaded, connect=connect):
        levels.add(finding.level)
        print(harmless(f"{finding.level:<11} {finding.text}"), flush=True)
    raise typer.Exit(2 if "error" in levels else int("unreachable" in levels))
