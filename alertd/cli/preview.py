from itertools import islice

from alertd.cli.options import Channels, Config, Models, ProfileName, Profiles, Since, State, Until, load_settings
from alertd.cli.search import TABLE_ROWS, Audio, Layout, Limit
from alertd.records.errors import UsageError


def command(
    name: ProfileName,
    channels: Channels = None,
    since: Since = None,
    until: Until = None,
    layout: Layout = "table",
    limit: Limit = None,
    audio: Audio = True,
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Show what a profile would have caught in the archive, and why. Nothing is sent."""
    settings = load_settings(config, profiles=profiles, state=state, models=models)

    from alertd.archive import catalogue
    from alertd.archive.search import Search
    from alertd.cli.console import tell
    from alertd.cli.listing import print_results
    from alertd.pipeline import subjects
    from alertd.pipeline.engine import Engine
    from alertd.store.database import Database

    limit = limit or (TABLE_ROWS if layout == "table" else None)
    with Database(settings.state, create=False) as db, Engine(settings) as engine:
        matcher, judge, problems = subjects.prepare(db, engine, [catalogue.profile(settings, name)])
        if problems:
            raise UsageError("\n".join(problems.values()))
        scope = catalogue.scope(db, settings, channels or [], since, until)
        search = Search(db, matcher, scope, engine.listen if audio else None, judge.verdicts)
        count = print_results(islice(search.results(), limit), layout, settings.zone, reasons=True)
    if count in (0, limit):
        tell("There may be older ones; raise --limit." if count else "It would have caught nothing.")
