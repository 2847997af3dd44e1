"""Search, with mentions over time and export."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BeforeValidator, Field

from alertd.archive import export
from alertd.archive.report import Days
from alertd.archive.search import Result, Search
from alertd.records.units import DAY
from alertd.store import recordings
from alertd.store.stories import Scope
from alertd.text.query import QueryError
from alertd.web.visit import Member, Visit

router = APIRouter()
PAGE, MOST_EXPORTED = 20, 10_000
Day = Annotated[
    Annotated[date, Field(ge=date(1900, 1, 1), le=date(2200, 1, 1))] | None,
    BeforeValidator(lambda text: text or None),
    Query(),
]


@dataclass
class Asked:
    q: str = ""
    channel: str = ""
    since: Day = None
    until: Day = None  # included
    audio: bool = False  # check names against the stored audio, which takes seconds
    before: str | None = None  # the id of the last story of the page before

    def search(self, visit: Visit) -> Search:
        scope = Scope.of_days([self.channel] if self.channel else [], self.since, self.until, visit.zone)
        return Search.of(visit.db, self.q, scope, visit.site.engine.listen if self.audio else None)

    def rows(self, visit: Visit, limit: int) -> list[export.Row]:
        return [
            export.Row.of(r.alerts[0], visit.zone, r.caveat)
            for r in islice(self.search(visit).results(self.before), limit)
        ]


Question = Annotated[Asked, Depends()]


def _chart(visit: Visit, asked: Asked, search: Search, results: list[Result]) -> dict[str, object] | None:
    times = [result.story.aired for result in results if result.story.aired]
    if not times or asked.before:
        return None
    last, oldest = (datetime.fromtimestamp(time, visit.zone).date() for time in (times[0], times[-1]))
    last = asked.until or last
    days = Days(asked.since or min(oldest, last - timedelta(days=29)), last, visit.zone)
    if len(results) < PAGE:
        return {"days": days, "counts": days.tally(times), "label": "Stories"}
    counts = search.estimate(days.period[0], days.step * DAY, len(days.bars))
    return {"days": days, "counts": counts, "label": "Stories with these words (estimated)"}


@router.get("/search")
def page(visit: Member, asked: Question) -> Response:
    values: dict[str, object] = {
        "asked": asked,
        "channels": recordings.channels(visit.db),
        "results": None,
        "error": None,
    }
    try:
        if asked.q.strip():
            search = asked.search(visit)
            results = list(islice(search.results(asked.before), PAGE))
            values |= {"results": results, "more": len(results) == PAGE, "trend": _chart(visit, asked, search, results)}
    except QueryError as error:
        values["error"] = str(error)
    return visit.page("search.html", 422 if values["error"] else 200, **values)


@router.get("/search.csv")
def as_csv(visit: Member, asked: Question) -> Response:
    rows = asked.rows(visit, MOST_EXPORTED + 1)
    if len(rows) > MOST_EXPORTED:
        return visit.page(
            "message.html",
            422,
            message=f"More than {MOST_EXPORTED:,} stories match. Choose a shorter period, or use alertd search.",
        )
    text = "\ufeff" + "".join(export.csv_lines(rows))  # the mark tells a spreadsheet that it is UTF-8
    return Response(text, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="mentions.csv"'})
