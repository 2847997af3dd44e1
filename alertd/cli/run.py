import os
import resource
import signal
import sys
from threading import Event

from alertd.cli.options import Config, Models, Profiles, State, overrides
from alertd.records.errors import UsageError


def command(config: Config = None, profiles: Profiles = None, state: State = None, models: Models = None) -> None:
    """Monitor the channels and send alerts, until stopped. SIGHUP reloads."""
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    signal.signal(signal.SIGHUP, signal.SIG_IGN)

    from alertd.cli.console import start_logging
    from alertd.config import settings
    from alertd.daemon.service import Service

    start_logging(timed=True)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # each stream holds four files, and systemd allows 1,024
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    if not (path := settings.locate(config)):
        raise UsageError("there is no alertd.yaml here or in /etc/alertd; `alertd init` writes one")
    service = Service(path, overrides(profiles=profiles, state=state, models=models))
    signal.signal(signal.SIGHUP, lambda *_: service.keeper.reload_wanted.set())
    service.start()
    stopping.wait()
    service.stop()
    sys.stderr.flush()
    os._exit(0)  # a thread that still waits for a server must not hold up the exit
