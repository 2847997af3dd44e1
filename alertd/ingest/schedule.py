"""Whether a channel should be recording. Asking only that resumes a programme after a restart or a clock change."""

from collections.abc import Iterator
from itertools import groupby
from zoneinfo import ZoneInfo

from alertd.config.settings import Channel
from alertd.records.units import DAY

EARLY = 10.0  # seconds before a window, so that the connection stands when it opens
_LOOK_BACK = 31 * DAY


def is_on(channel: Channel, zone: ZoneInfo, now: float) -> bool:
    return not channel.schedule or any(window.ends(now, channel.timezone or zone) for window in channel.schedule)


def should_record(channel: Channel, zone: ZoneInfo, now: float) -> bool:
    return is_on(channel, zone, now) or is_on(channel, zone, now + EARLY)


def windows(channel: Channel, zone: ZoneInfo, since: float, until: float) -> Iterator[tuple[float, float]]:
    """The stretches of a period in which it should have been recording."""
    if not channel.schedule:
        yield since, until
        return
    minutes = range(int(max(since, until - _LOOK_BACK)) // 60 * 60, int(until), 60)
    for on, run in groupby(minutes, lambda minute: is_on(channel, zone, minute)):
        if on and (stretch := list(run)):
            yield max(since, stretch[0]), min(until, stretch[-1] + 60)
