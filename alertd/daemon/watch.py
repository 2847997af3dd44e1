"""What the operator and the subscribers should be told of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from zoneinfo import ZoneInfo

from alertd.archive.status import ChannelStatus, Status
from alertd.daemon.configuration import Configuration
from alertd.delivery.rendering import length, local
from alertd.delivery.sorter import is_quiet
from alertd.store.troubles import Trouble

OPERATOR_PATIENCE, SUBSCRIBER_PATIENCE = 300.0, 900.0  # seconds that a channel may be down or behind
_CAUGHT_UP = 60.0
Told = set[tuple[str, str]]


@dataclass(frozen=True)
class _Reader:
    recipient: str
    profile: str  # empty for the operator
    patience: float  # infinite during quiet hours
    zone: ZoneInfo
    channels: frozenset[str] | None  # None for all


def _readers(config: Configuration, paused: Mapping[tuple[str, str], float], now: float) -> Iterator[_Reader]:
    zone = config.settings.zone
    yield _Reader(config.settings.operator or "", "", OPERATOR_PATIENCE, zone, None)
    for name, profile in config.profiles.items():
        if (name, profile.email) not in paused:
            patience = inf if is_quiet(profile, zone, now) else SUBSCRIBER_PATIENCE
            yield _Reader(profile.email, name, patience, profile.timezone or zone, profile.channels)


def _of_channel(
    channel: ChannelStatus, reader: _Reader, told: Told, now: float, *, streamed: bool
) -> Iterator[Trouble]:
    name, to, since = channel.name, reader.recipient, channel.down_since
    if since and (now - since >= reader.patience or (f"down {name}", to) in told):
        cause = f"Since {local(since, reader.zone)}: {channel.reason}."
        text = f"{cause} Mentions in this time are missed. alertd keeps trying."
        subjects = f"{name} is not being monitored", f"{name} is monitored again"
        yield Trouble(f"down {name}", to, subjects[0], text, subjects[1], reader.profile)
    late = streamed and channel.backlog >= reader.patience
    if channel.backlog > _CAUGHT_UP and (late or (f"behind {name}", to) in told):
        text = (
            f"{length(channel.backlog)} of it is recorded but not yet analysed. Alerts will be late, but none is lost."
        )
        yield Trouble(f"behind {name}", to, f"{name} is behind", text, f"{name} has caught up", reader.profile)


def _channels(
    status: Status, config: Configuration, told: Told, paused: Mapping[tuple[str, str], float], now: float
) -> Iterator[Trouble]:
    streams, known = {c.name for c in config.settings.channels if c.url}, {name.partition(" ")[2] for name, _ in told}
    troubled = [
        channel
        for channel in status.channels
        if channel.name in known or max(now - (channel.down_since or now), channel.backlog) >= OPERATOR_PATIENCE
    ]
    for reader in _readers(config, paused, now) if troubled else ():
        for channel in troubled:
            if reader.channels is None or channel.name.casefold() in reader.channels:
                yield from _of_channel(channel, reader, told, now, streamed=channel.name in streams)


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
