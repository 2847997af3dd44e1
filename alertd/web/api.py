"""The same as the pages, as JSON. Send the token from `alertd link --token` as `Authorization: Bearer …`."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Response
from fastapi.security import HTTPBearer

from alertd.archive import status
from alertd.archive.export import Row, StoryRow
from alertd.store import alerts, recordings
from alertd.web import day, story
from alertd.web.alerts import Before, mark
from alertd.web.search import Day, Question
from alertd.web.visit import Member, Operator

router = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False))])
Limit = Annotated[int, Query(ge=1, le=500)]


@dataclass(frozen=True)
class OwnAlert:
    number: int
    relevant: bool | None
    alert: Row


@dataclass(frozen=True)
class TimedWord:
    word: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class WholeStory:
    story: StoryRow
    words: list[TimedWord]


@router.get("/openapi.json", include_in_schema=False)
def description(visit: Member) -> dict[str, Any]:
    return dict(visit.request.app.openapi())


@router.get("/search")
def search(visit: Member, asked: Question, limit: Limit = 20) -> list[Row]:
    """Newest first. For the next page, pass the last id as `before`."""
    return asked.rows(visit, limit)


@router.get("/stories/{name}")
def one_story(viewing: story.Viewed) -> WholeStory:
    words = [TimedWord(word.text, word.start, word.end, word.confidence) for word in viewing.story.content.words]
    return WholeStory(StoryRow.of(viewing.story), words)


@router.post("/stories/{name}/clips", response_class=Response)
def clip(viewing: story.Viewed, start: Annotated[float, Body()], end: Annotated[float, Body()]) -> Response:
    """MP4 or M4A. Times are those of the story's words."""
    return story.make_clip(viewing, start, end)


@router.get("/alerts")
def own_alerts(visit: Member, before: Before = None, limit: Limit = 50) -> list[OwnAlert]:
    """Newest first. For the next page, pass the last number as `before`."""
    return [
        OwnAlert(alert.id, marked, Row.of(alert, visit.zone))
        for alert, marked in alerts.page(visit.db, visit.user or "", before, limit)
    ]


@router.post("/alerts/{number}/mark", status_code=204)
def mark_alert(visit: Member, number: int, relevant: Annotated[bool, Body(embed=True)]) -> None:
    mark(visit, number, relevant=relevant)


@router.get("/channels")
def channels(visit: Member) -> list[str]:
    return recordings.channels(visit.db)


@router.get("/day")
def channel_day(visit: Member, channel: str, date: Day) -> list[day.Entry]:
    return day.entries(visit, channel, date) if date else []


@router.get("/status")
def state(visit: Operator) -> status.Status:
    return status.gather(visit.db, visit.settings, visit.now)
