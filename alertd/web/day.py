"""A channel's day, as a timeline of stories, adverts and gaps."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from fastapi import APIRouter, Response

from alertd.archive.report import Days
from alertd.store import coverage, recordings, stories
from alertd.web.search import Day
from alertd.web.visit import Member, Visit

router = APIRouter()
_HOUR = 3600


@dataclass(frozen=True)
class Entry:
    kind: str  # a story's, or "gap"
    begins: float  # UTC seconds
    ends: float
    title: str
    story: str | None = None


def entries(visit: Visit, channel: str, day: date) -> list[Entry]:
    since, until = Days(day, day, visit.zone).period
    found = [
        Entry(s.kind, s.aired, s.aired + s.end - s.start, s.title, s.id)
        for s in stories.outlines(visit.db, channel, since, until)
        if s.aired
    ]
    gaps = (gap for gap in coverage.gaps(visit.db, since, until) if gap.channel == channel)
    found += [Entry("gap", max(gap.began, since), min(gap.ended or visit.now, until), gap.reason) for gap in gaps]
    return sorted(found, key=lambda entry: entry.begins)


@router.get("/day")
def page(visit: Member, channel: str = "", day: Day = None) -> Response:
    channels = list(dict.fromkeys([*(own.name for own in visit.settings.channels), *recordings.channels(visit.db)]))
    channel = channel or next(iter(channels), "")
    day = day or datetime.fromtimestamp(stories.latest_air_time(visit.db, channel) or visit.now, visit.zone).date()
    found = entries(visit, channel, day)
    since, until = Days(day, day, visit.zone).period
    hours = [
        (hour, inside)
        for hour in range(int(since), int(until), _HOUR)
        if (
            inside := [
                entry for entry in found if entry.begins < hour + _HOUR and (entry.ends > hour or entry.begins >= hour)
            ]
        )
    ]
    return visit.page("day.html", channels=channels, channel=channel, day=day, hours=hours, one_day=timedelta(days=1))
