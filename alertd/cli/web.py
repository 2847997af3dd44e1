import time
from typing import Annotated

import typer

from alertd.cli.options import Config, Models, Profiles, State, load_settings, parsed


def command(
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="By default 127.0.0.1:8750.")] = None,
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Serve the pages without the daemon, and print a link to sign in with."""
    settings = load_settings(config, profiles=profiles, state=state, models=models)

    from alertd.archive import catalogue
    from alertd.cli.console import tell
    from alertd.config import profiles as profile_files
    from alertd.config.settings import socket_address
    from alertd.delivery.links import Links
    from alertd.pipeline.engine import Engine
    from alertd.store.database import Database
    from alertd.web.server import Server
    from alertd.web.site import Site

    web = settings.web.model_copy(update={"listen": parsed("--listen", listen, socket_address) or settings.web.listen})
    settings = settings.model_copy(update={"web": web})
    with Database(settings.state, create=False) as db:
        links = Links(db.secret(), web.address)
    loaded, problems = profile_files.load(settings.profiles, catalogue.known(settings))
    for problem in problems:
        tell(problem)
    by_name = {profile.name: profile for profile in loaded}
    with (
        Engine(settings) as engine,
        Server(Site(settings.state, lambda: settings, lambda: by_name, engine, time.time)) as server,
    ):
        for name, email in [("", settings.operator or ""), *((profile.name, profile.email) for profile in loaded[:5])]:
            print(f"Sign in as {name or 'the operator'}: {links.to_sign_in(name, email, time.time())}", flush=True)
        server.thread.join()
