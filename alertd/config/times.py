"""Times of day, weekly windows and digest schedules, as people type them, and when they fall in a time zone."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from alertd.records.units import DAY

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_SETS = {
    "daily": "mon-sun",
    "every day": "mon-sun",
    "weekdays": "mon-fri",
    "weekends": "sat-sun",
    "weekend": "sat-sun",
}
_CLOCK = r"[0-9]{1,2}(?:[:.h][0-9]{2})?(?: ?[ap]m)?"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_UNIT_NAMES = "seconds? secs? minutes? mins? hours? days? weeks? years? [smhdwy]".replace(" ", "|")
_DAY_MINUTES = 24 * 60


def _tidy(text: str) -> str:
    return re.sub(r" ?(?:[-–—−]|\bto\b) ?", "-", " ".join(text.lower().split()))


def _minutes(text: str) -> int:
    found = re.fullmatch(r"([0-9]+)(?:[:.h]([0-9]+))? ?(?:([ap])m)?", text)
    hour, minute = (int(found[1]), int(found[2] or 0)) if found else (99, 0)
    if found and found[3]:
        hour = hour % 12 + 12 * (found[3] == "p") if 1 <= hour <= 12 else 99
    if minute > 59 or hour * 60 + minute > _DAY_MINUTES:
        raise ValueError(f"{text!r} is not a time of day; write it like 07:30")
    return hour * 60 + minute


def _day(text: str) -> int:
    for number, name in enumerate(_DAYS):
        if len(text) >= 2 and f"{name}s".startswith(text.rstrip(".")):
            return number
    raise ValueError(f"{text!r} is not a day; write mon, tue, wed, thu, fri, sat or sun")


def _days(text: str) -> frozenset[int]:
    for name, meaning in _DAY_SETS.items():
        text = text.replace(name, meaning)
    days: set[int] = set()
    for part in re.findall(r"[^,;&+ ]+", text.replace(" and ", ",")) or ["mon-sun"]:
        first, _, last = part.partition("-")
        days |= {(_day(first) + step) % 7 for step in range((_day(last or first) - _day(first)) % 7 + 1)}
    return frozenset(days)


def _instants(day: date, minutes: int, zone: tzinfo) -> list[float]:
    """Both readings of a wall-clock time. They differ only in the hour that a clock change skips or repeats."""
    wall = datetime.combine(day, time(), zone) + timedelta(minutes=minutes)
    return [wall.replace(fold=fold).timestamp() for fold in (0, 1)]


def midnight(day: date, zone: tzinfo) -> float:
    return _instants(day, 0, zone)[0]


def _dates(moment: float, zone: tzinfo, offsets: range) -> Iterator[date]:
    today = datetime.fromtimestamp(moment, zone).date()
    return (today + timedelta(days=offset) for offset in offsets)


@dataclass(frozen=True)
class Window:
    """Such as "mon-fri 19:55-20:20". One that crosses midnight belongs to the day on which it starts."""

    days: frozenset[int]
    start: int
    stop: int  # minutes from the same midnight as `start`

    @classmethod
    def parse(cls, text: str) -> Window:
        found = re.fullmatch(rf"([^0-9]*?):? ?({_CLOCK})-({_CLOCK})", _tidy(text)) if len(text) < 200 else None
        if not found:
            raise ValueError(f'{text[:200]!r} is not a window; write it like "mon-fri 19:55-20:20", in quotes')
        if found[3].endswith("m") and not found[2].endswith("m"):
            raise ValueError(f"in {text!r}, {found[2]} needs its own am or pm")
        start, stop = _minutes(found[2]), _minutes(found[3])
        return cls(_days(found[1]), start, start + ((stop - start) % _DAY_MINUTES or _DAY_MINUTES))

    def ends(self, moment: float, zone: tzinfo) -> float | None:
        """When the window that holds `moment` closes; None outside it. A clock change widens it rather than cut it."""
        for day in _dates(moment, zone, range(1, -3, -1)):
            closes = max(_instants(day, self.stop, zone))
            if day.weekday() in self.days and min(_instants(day, self.start, zone)) <= moment < closes:
                return closes
        return None

    @property
    def share(self) -> float:
        """Of the week."""
        return len(self.days) * (self.stop - self.start) / (7 * _DAY_MINUTES)


@dataclass(frozen=True)
class When:
    """instant, story, hourly, "daily 07:00", "weekly mon 07:00" or "monthly 1 07:00"."""

    period: str
    day: int = 0
    minute: int = 0

    @classmethod
    def parse(cls, text: str) -> When:
        tidy = re.sub(r",| (?:at|on|the)\b", "", _tidy(text[:200]))
        if tidy in ("instant", "story", "hourly"):
            return cls(tidy)
        found = re.fullmatch(rf"(daily|weekly ([a-z.]+)|monthly ([0-9]{{1,2}})(?:st|nd|rd|th)?) ({_CLOCK})", tidy)
        if not found or not 1 <= int(found[3] or 1) <= 31:
            raise ValueError(
                f"{text[:200]!r} is not one of instant, story, hourly, daily 07:00, weekly mon 07:00, monthly 1 07:00"
            )
        return cls(tidy.split()[0], _day(found[2]) if found[2] else int(found[3] or 0), _minutes(found[4]))

    def __str__(self) -> str:
        day = {"weekly": f" {_DAYS[self.day % 7][:3]}", "monthly": f" {self.day}"}.get(self.period, "")
        timed = self.is_digest and self.period != "hourly"
        return f"{self.period}{day} {self.minute // 60:02}:{self.minute % 60:02}" if timed else self.period

    @property
    def is_digest(self) -> bool:
        return self.period not in ("instant", "story")

    def next_after(self, moment: float, zone: tzinfo) -> float:
        """A time that a clock change repeats comes once, and one that it skips an hour later; the 31st is the last."""
        if self.period == "hourly":
            local = datetime.fromtimestamp(int(moment), zone)
            return int(moment) - local.minute * 60 - local.second + 3600
        instants = (
            _instants(day, self.minute, zone)[0] for day in _dates(moment, zone, range(-1, 63)) if self._on(day)
        )
        return next(instant for instant in instants if instant > moment)

    def _on(self, day: date) -> bool:
        if self.period == "monthly":
            return day.day == min(self.day, monthrange(day.year, day.month)[1])
        return self.period == "daily" or day.weekday() == self.day


def duration(text: str) -> float:
    """Seconds, from "90d", "12 hours" or "forever"."""
    if text.strip().lower() == "forever":
        return float("inf")
    found = re.fullmatch(rf"([0-9]{{1,9}}(?:\.[0-9]+)?) ?({_UNIT_NAMES})", text.strip().lower())
    if not found:
        raise ValueError(f"{text!r} is not a length of time; write it like 30 min, 12h, 90d or forever")
    return float(found[1]) * _UNITS[found[2][0]]
