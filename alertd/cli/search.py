from itertools import islice
from typing import Annotated, Literal

import typer

from alertd.cli.options import Channels, Config, Models, Since, State, Until, load_settings, parsed

Layout = Annotated[Literal["table", "json", "csv"], typer.Option("--format", case_sensitive=False)]
Limit = Annotated[
    int | None, typer.Option(min=1, help="The newest so many stories. By default 20 in a table, else all.")
]
Audio = Annotated[bool, typer.Option(help="Check names that were never watched against the stored audio.")]
TABLE_ROWS = 20


def command(
    query: Annotated[str, typer.Argument(help='Such as: "high speed" NEAR/5 rail* AND NOT model')],
    channels: Channels = None,
    since: Since = None,
    until: Until = None,
    layout: Layout = "table",
    json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    limit: Limit = None,
    sensitivity: Literal["low", "normal", "high"] = "normal",
    audio: Audio = True,
    config: Config = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Search the archive, newest first."""
    settings = load_settings(config, state=state, models=models)

    from alertd.archive import catalogue
    from alertd.archive.search import Search
    from alertd.cli.console import tell
    from alertd.cli.listing import print_results
    from alertd.pipeline.engine import Engine
    from alertd.store.database import Database
    from alertd.text.query import parse

    parsed("query", query, parse)
    layout = "json" if json else layout
    limit = limit or (TABLE_ROWS if layout == "table" else None)
    with Database(settings.state, create=False) as db, Engine(settings) as engine:
        scope = catalogue.scope(db, settings, channels or [], since, until)
        search = Search.of(db, query, scope, engine.listen if audio else None, sensitivity)
        count = print_results(islice(search.results(), limit), layout, settings.zone)
    if count in (0, limit):
        tell("There may be older ones; raise --limit." if count else "Nothing found.")
