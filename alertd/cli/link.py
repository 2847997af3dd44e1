import time
from typing import Annotated

import typer

from alertd.cli.options import Config, Profiles, State, load_settings


def command(
    name: Annotated[str, typer.Argument(metavar="[PROFILE]", help="Without one, the operator.")] = "",
    token: Annotated[bool, typer.Option("--token", help="Print a token for the API, good for 30 days.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke-all", help="First end every sign-in, token and link.")] = False,
    config: Config = None,
    profiles: Profiles = None,
    state: State = None,
) -> None:
    """Print a link that signs in to the pages. It works for 15 minutes."""
    settings = load_settings(config, profiles=profiles, state=state)

    from alertd.archive import catalogue
    from alertd.delivery.links import Links
    from alertd.store.database import Database

    profile = catalogue.profile(settings, name) if name else None
    user = (profile.name, profile.email) if profile else ("", settings.operator or "")
    with Database(settings.state, create=False) as db:
        links = Links(db.secret(renew=revoke), settings.web.address)
    print(links.sign("session", time.time(), *user) if token else links.to_sign_in(*user, time.time()))
