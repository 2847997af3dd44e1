"""A period's coverage for one profile, from the alerts that it raised."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from alertd.config.profiles import Profile
from alertd.config.settings import Settings
from alertd.config.times import midnight
from alertd.delivery.compose import Item, sections
from alertd.delivery.rendering import environment
from alertd.store import alerts, coverage
from alertd.store.database import Database

_MOST_BARS = 62


@dataclass(frozen=True)
class Days:
    """Both ends included."""

    first: date
    last: date
    zone: ZoneInfo

    @property
    def period(self) -> tuple[float, float]:
        return midnight(self.first, self.zone), midnight(self.last + timedelta(days=1), self.zone)

    @property
    def step(self) -> int:
        """Days in a bar of a chart."""
        return (self.last - self.first).days // _MOST_BARS + 1

    @property
    def bars(self) -> list[date]:
        return [self.first + timedelta(days=days) for days in range(0, (self.last - self.first).days + 1, self.step)]

    def tally(self, times: Sequence[float]) -> list[int]:
        counts = Counter(
            (datetime.fromtimestamp(moment, self.zone).date() - self.first).days // self.step for moment in times
        )
        return [counts[bar] for bar in range(len(self.bars))]


def html(db: Database, settings: Settings, profile: Profile, days: Days) -> str:
    found = alerts.of_profile(db, profile.name, *days.period)[::-1]
    airings = {alert.story or alert.id: alert for alert in found}.values()
    by_channel = Counter(alert.channel for alert in airings)
    monitored = coverage.seconds_monitored(db, *days.period)
    names = sorted(
        name for name in {*monitored, *by_channel, *(c.name for c in settings.channels)} if profile.watches(name)
    )
    return environment(settings.templates).get_template("report.html").render(
        profile=profile, days=days, zone=days.zone, brief=False, more_gaps=0,
        sections=sections(found, lambda group: Item(group, None)),
        stories=len({alert.family for alert in airings}),
        airings=len(airings),
        counts=days.tally([alert.aired for alert in airings if alert.aired]),
        channels=[(name, monitored.get(name, 0.0) / 3600, by_channel[name]) for name in names],
        gaps=[gap for gap in coverage.gaps(db, *days.period) if profile.watches(gap.channel)],
    )  # fmt: skip
