"""What the operator and the subscribers should be told of."""

from collections.abc import Iterator, Mapping

from alertd.archive.status import Status
from alertd.daemon.configuration import Configuration
from alertd.delivery.rendering import length, local
from alertd.delivery.sorter import is_quiet
from alertd.store.troubles import Trouble

OPERATOR_PATIENCE, SUBSCRIBER_PATIENCE = 300.0, 900.0  # seconds that a channel may be down or behind
_CAUGHT_UP = 60.0
Told = set[tuple[str, str]]


def _channels(
    status: Status, config: Configuration, told: Told, paused: Mapping[tuple[str, str], float], now: float
) -> Iterator[Trouble]:
    zone, streams = config.settings.zone, {channel.name for channel in config.settings.channels if channel.url}
    for channel in (channel for channel in status.channels if channel.down_since or channel.backlog > _CAUGHT_UP):
        readers = [p for p in config.profiles.values() if p.watches(channel.name) and (p.name, p.email) not in paused]
        for profile in [None, *readers]:
            recipient, name = (
                profile.email if profile else config.settings.operator or "",
                profile.name if profile else "",
            )
            patience = SUBSCRIBER_PATIENCE if profile else OPERATOR_PATIENCE
            may_tell = not is_quiet(profile, zone, now)
            if channel.down_since and (
                (f"down {channel.name}", recipient) in told or (may_tell and now - channel.down_since >= patience)
            ):
                since = local(channel.down_since, (profile and profile.timezone) or zone)
                text = f"Since {since}: {channel.reason}. Mentions in this time are missed. alertd keeps trying."
                yield Trouble(
                    f"down {channel.name}",
                    recipient,
                    f"{channel.name} is not being monitored",
                    text,
                    f"{channel.name} is monitored again",
                    name,
                )
            late = may_tell and channel.backlog >= patience and channel.name in streams
            if channel.backlog > _CAUGHT_UP and (late or (f"behind {channel.name}", recipient) in told):
                text = (
                    f"{length(channel.backlog)} of it is recorded but not yet analysed."
                    " Alerts will be late, but none is lost."
                )
                yield Trouble(
                    f"behind {channel.name}",
                    recipient,
                    f"{channel.name} is behind",
                    text,
                    f"{channel.name} has caught up",
                    name,
                )


def _files(config: Configuration) -> Iterator[Trouble]:
    operator = config.settings.operator or ""
    if fault := config.settings_fault:
        text = "\n".join(
            [*fault.problems, "", "The last good settings stay in force, and nothing is deleted meanwhile."]
        )
        yield Trouble("settings", operator, "The settings have a mistake", text, "The settings are in order again")
    for name, fault in config.faults.items():
        effect = (
            "Its last good version stays in force." if fault.replaced else "What holds a mistake is not being watched."
        )
        what = f"The profile {name}" if name else "The folder of profiles"
        for recipient in {operator, fault.email or operator}:
            yield Trouble(
                f"profile {name}",
                recipient,
                f"{what} has a mistake",
                "\n".join([*fault.problems[:50], "", effect]),
                f"{what} is in order again",
            )


def troubles(
    status: Status,
    config: Configuration,
    told: Told,
    paused: Mapping[tuple[str, str], float],
    now: float,
    *,
    crowded: bool,
) -> Iterator[Trouble]:
    """`crowded` says that media have lately been deleted early for lack of room."""
    operator = config.settings.operator or ""
    yield from _channels(status, config, told, paused, now)
    yield from _files(config)
    if crowded or status.disk_free < config.settings.keep.free * (1.2 if ("disk", operator) in told else 1):
        text = (
            f"{status.disk_free / 1e9:.1f} GB is free in {config.settings.state}."
            " The oldest media are being deleted early."
        )
        yield Trouble("disk", operator, "The disk is filling up", text, "The disk has room again")
    if status.mail_error:
        yield Trouble(
            "outage",
            operator,
            "Mail could not be sent",
            f"{status.mail_error}\n\nIt is being held.",
            "Mail is going out again",
        )
    for line in status.undeliverable:
        address = line.partition(": ")[0]
        if address != operator:
            yield Trouble(
                f"undeliverable {address}",
                operator,
                f"Mail to {address} is undeliverable",
                line,
                f"No more mail to {address} has failed",
            )
