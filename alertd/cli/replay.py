import time
from pathlib import Path
from typing import Annotated

import typer

from alertd.cli.options import Config, Json, Language, Models, Profiles, State, load_settings, parsed
from alertd.records.errors import UsageError


def command(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Media, subtitles, texts, or folders of them.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Send the mails, in place of saving previews.")] = False,
    json: Json = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show every topic's and interest's score.")] = False,
    channel: Annotated[str | None, typer.Option(metavar="NAME", help="By default, each file's name.")] = None,
    aired: Annotated[str | None, typer.Option(metavar="TIME", help='When it began, as "2024-03-31 19:55".')] = None,
    language: Language = None,
    manifest: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns: file, channel, aired, language.")
    ] = None,
    name_pattern: Annotated[str | None, typer.Option(metavar="PATTERN", help="Such as {channel}_%Y%m%d-%H%M.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the evidence for one recording's boundaries.")
    ] = None,
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Put recordings through the pipeline and into the archive, and show what alerts."""
    settings = load_settings(config, profiles=profiles, state=state, models=models)

    from alertd.cli.console import Tally, harmless, tell
    from alertd.config import fields, naming
    from alertd.ingest import files
    from alertd.pipeline.engine import Engine
    from alertd.store.database import Database

    zone, tally = settings.zone, Tally()
    given = files.Placement(
        parsed("--channel", channel, fields.one_line),
        parsed("--aired", aired, lambda text: naming.air_time(text, zone)),
        parsed("--language", language, fields.language),
    )
    listed = files.read_manifest(manifest, zone) if manifest else {}
    placer = files.Placer(zone, given, listed, parsed("--name-pattern", name_pattern, naming.NamePattern))
    inputs = list(files.expand(paths or listed))
    if not inputs or (plot and len(inputs) > 1):
        raise UsageError(
            "--plot draws one recording" if inputs else "name the files to replay, or a --manifest that lists them"
        )
    if profiles and not profiles.is_dir():
        raise UsageError(f"{profiles}: not a folder; `alertd init` makes a folder of profiles")

    with Database(settings.state) as db, Engine(settings, spread=True) as engine:
        engine.warm_up(
            speech=any(isinstance(p, Path) and p.suffix.lower() in files.MEDIA for p in inputs), meaning=True
        )
        from alertd.archive import catalogue
        from alertd.cli import listing
        from alertd.config import profiles as profile_files
        from alertd.pipeline import subjects
        from alertd.pipeline.desk import Desk
        from alertd.pipeline.dispatch import Dispatch
        from alertd.pipeline.replay import Replay

        loaded, problems = (
            profile_files.load(settings.profiles, catalogue.known(settings, placer.channels(inputs)))
            if settings.profiles.exists()
            else ([], [])
        )
        matcher, judge, untrained = subjects.prepare(db, engine, loaded)
        for problem in (*problems, *untrained.values()):
            tally.fail(problem)
        if not loaded:
            tell(f"No usable profile in {settings.profiles}, so nothing alerts. `alertd init` writes a sample.")
        desk = Desk(matcher, judge, zone, time.time, "send" if send else "preview", explain)
        dispatch, outcomes, source = Dispatch(db, settings, desk), [], None
        for outcome in tally.watch(Replay(db, engine, desk, placer).run(inputs)):
            if json:
                listing.print_json(listing.outcome_json(outcome, explain=explain))
            else:
                if outcome.story.end and source != (source := outcome.story.recording.source):
                    print(harmless(source))
                listing.print_outcome(outcome, explain=explain)
            dispatch.take(outcome)
            outcomes += [outcome] if plot else []
        summary, trouble = dispatch.finish()
        (tell if json else print)(summary)
        for problem in trouble:
            tally.fail(problem)
        if plot and outcomes:
            from alertd.evaluation import timeline

            timeline.draw(engine, db.state, outcomes, plot)
    raise typer.Exit(bool(tally.failures))
