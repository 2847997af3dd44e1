import time
from dataclasses import asdict

from alertd.cli.options import Config, Json, State, load_settings


def command(json: Json = False, config: Config = None, state: State = None) -> None:
    """Show streams, backlog, gaps, outbox and disk."""
    settings = load_settings(config, state=state)

    from alertd.archive import status
    from alertd.cli.console import harmless
    from alertd.cli.listing import print_json, print_table
    from alertd.delivery.rendering import length, local
    from alertd.store.database import Database

    with Database(settings.state, create=False) as db:
        report = status.gather(db, settings, now := time.time())
    if json:
        print_json(asdict(report))
        return
    print(f"The daemon is {'running' if report.running else 'not running'}.")
    if report.channels:
        print_table(
            ["Channel", "State", "Backlog", ""],
            [(c.name, c.state, length(c.backlog), c.reason or "") for c in report.channels],
        )
    if report.gaps:
        rows = [
            (g.channel, local(g.began, settings.zone, "%a %H:%M:%S"), length((g.ended or now) - g.began), g.reason)
            for g in report.gaps[-20:]
        ]
        print_table(["Gap", "From", "For", "Why"], rows)
    print("Outbox:", ", ".join(f"{count} {name}" for name, count in report.outbox.items()))
    print(f"Disk: {report.disk_free / 1e9:.1f} GB free")
    for problem in filter(None, [report.mail_error, *report.undeliverable, *report.problems]):
        print(harmless(f"Problem: {problem}"))
