"""A story, with its player, transcript and clips."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from fastapi.responses import FileResponse
from msgspec.structs import replace

from alertd.delivery import clips
from alertd.media import subtitles
from alertd.pipeline.follower import open_story
from alertd.records.alerts import MAIN, Alert
from alertd.records.stories import Story
from alertd.store import alerts, media, stories
from alertd.store import clips as saved
from alertd.store.database import Database
from alertd.text.words import sentences
from alertd.web.visit import Anyone, Visit

router = APIRouter()
_LEAD = 3.0  # seconds played before a hit


@dataclass(frozen=True)
class Viewing:
    visit: Visit
    story: Story
    alerts: list[Alert]  # the viewer's own
    key: str


def _alert(db: Database, number: str) -> Alert | None:
    return alerts.get(db, int(number)) if number.isdecimal() and len(number) < 18 else None


def _viewing(visit: Anyone, name: str, key: str = "") -> Viewing:
    """`name` is a story's id, or `alert-N` for the story that an alert is in. A key opens its own story alone."""
    db, claims = visit.db, visit.links.read("story", key, visit.now)
    granted = _alert(db, claims[0]) if claims else None
    by_key = granted is not None and name in (granted.story, f"alert-{granted.id}")
    if not by_key and visit.user is None:
        raise HTTPException(
            401, "That link has expired, or is for another story. Please sign in." if key else "Please sign in."
        )
    alert = granted if by_key else _alert(db, name.removeprefix("alert-")) if name.startswith("alert-") else None
    owner = granted.match.profile if granted and by_key else visit.user or ""
    if alert and alert.match.profile != owner:
        raise HTTPException(404, "There is no such story.")
    story = (
        open_story(db, alert.recording)
        if alert and not alert.story
        else stories.get(db, (alert and alert.story) or name)
    )
    if story is None:
        raise HTTPException(404, "There is no such story, or it is no longer kept.")
    if alert and not alert.story:
        return Viewing(visit, replace(story, title=alert.title), [alert], key)
    return Viewing(
        visit, story, sorted(alerts.of_story(db, story.id, owner), key=lambda own: own != alert), key if by_key else ""
    )


Viewed = Annotated[Viewing, Depends(_viewing)]


@router.get("/stories/{name}")
def page(viewing: Viewed, name: str, at: float | None = None) -> Response:
    story, db, words = viewing.story, viewing.visit.db, viewing.story.content.words
    hits = [hit for alert in viewing.alerts for hit in alert.match.hits if hit.line == MAIN]
    marked = {index for hit in hits for index in range(hit.first, hit.stop)}
    marked |= {index for index, word in enumerate(words) if story.end and word.start == at}
    focus = at if at is not None else viewing.alerts[0].at if viewing.alerts else story.start
    tape = media.tape(db, story.recording, story.start, story.end)
    return viewing.visit.page(
        "story.html", story=story, name=name, key=viewing.key, alerts=viewing.alerts, marked=marked,
        sentences=list(sentences(words)), playable=bool(tape) and story.end > story.start,
        play_from=max(0.0, focus - _LEAD - story.start), airings=stories.other_airings(db, story, 20),
    )  # fmt: skip


@router.get("/stories/{name}/media")
def play(viewing: Viewed, end: float | None = None) -> Response:
    """`end` holds a story that is still on the air to the length that its page showed."""
    story = viewing.story
    return FileResponse(
        clips.stored(viewing.visit.db, clips.CACHED, story, story.start, min(story.end, end or story.end))
    )


@router.get("/stories/{name}/subtitles.vtt")
def track(viewing: Viewed) -> Response:
    return Response(subtitles.render(viewing.story.content.words, "vtt", viewing.story.start), media_type="text/vtt")


def make_clip(viewing: Viewing, start: float, end: float) -> FileResponse:
    """It is saved for one who is signed in."""
    visit, story = viewing.visit, viewing.story
    start, end = max(start, story.start), min(end, story.end)
    path = clips.stored(
        visit.db, clips.CACHED if visit.user is None else clips.SAVED, story, start, end, visit.user or ""
    )
    if visit.user is not None:
        saved.add(visit.db, path.name, visit.user, f"{story.recording.channel}: {story.title}", visit.now)
    return FileResponse(path, filename=f"clip-{story.id[:8]}{path.suffix}")


@router.post("/stories/{name}/clips")
def clip(viewing: Viewed, start: Annotated[float, Form()], end: Annotated[float, Form()]) -> Response:
    """Times are from the start of the story."""
    return make_clip(viewing, viewing.story.start + start, viewing.story.start + end)
