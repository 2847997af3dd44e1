import sys
from datetime import datetime, timedelta
from typing import Annotated, Literal

import typer

from alertd.cli.options import Config, ProfileName, Profiles, Since, State, Until, load_settings
from alertd.records.errors import UsageError


def command(
    name: ProfileName,
    since: Since = None,
    until: Until = None,
    layout: Annotated[Literal["html", "csv"], typer.Option("--format", case_sensitive=False)] = "html",
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
) -> None:
    """Print a profile's coverage in a period, by default the last 30 days."""
    settings = load_settings(config, profiles=profiles, state=state)

    from alertd.archive import catalogue, export, report
    from alertd.store import alerts
    from alertd.store.database import Database

    with Database(settings.state, create=False) as db:
        profile = catalogue.profile(settings, name)
        zone = profile.timezone or settings.zone
        last = (until or datetime.now(zone)).date()
        days = report.Days(since.date() if since else last - timedelta(days=29), last, zone)
        if days.first > days.last:
            raise UsageError("--from is after --to")
        if layout == "html":
            print(report.html(db, settings, profile, days))
        else:
            found = alerts.of_profile(db, profile.name, *days.period)
            sys.stdout.writelines(export.csv_lines(export.Row.of(alert, zone) for alert in reversed(found)))
