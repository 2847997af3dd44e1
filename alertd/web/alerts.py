"""My alerts, with their marks; the same as an Atom feed; and my clips."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Response
from fastapi.responses import FileResponse, RedirectResponse

from alertd.archive.export import timestamp
from alertd.delivery.clips import SAVED
from alertd.pipeline.follower import open_story
from alertd.store import alerts, clips, stories
from alertd.web.visit import OPERATOR, Anyone, Member, Visit

router = APIRouter()
PAGE = 30
Before = Annotated[int | None, Query(ge=0, lt=2**63)]


@router.get("/")
def page(visit: Member, before: Before = None) -> Response:
    if visit.user == OPERATOR:
        return RedirectResponse("/status")
    user = visit.user or ""
    feed = visit.links.sign("feed", visit.now, user, visit.email_of(user) or "")
    manage = visit.links.sign("mail", visit.now, user, visit.email_of(user) or "")
    entries = alerts.page(visit.db, user, before, PAGE)
    return visit.page(
        "alerts.html",
        entries=entries,
        more=len(entries) == PAGE,
        feed=feed,
        manage=manage,
        before=before,
        clips=clips.of_profile(visit.db, user),
    )


def mark(visit: Visit, number: int, *, relevant: bool) -> None:
    alert = alerts.get(visit.db, number) if 0 < number < 2**63 else None
    own = alert and alert.match.profile == visit.user
    story = (
        alert and own and (stories.get(visit.db, alert.story) if alert.story else open_story(visit.db, alert.recording))
    )
    if not alert or not story:
        raise HTTPException(404, "There is no such alert, or its story is no longer kept.")
    alerts.mark(visit.db, alert, story.content, relevant=relevant)


@router.post("/alerts/{number}/mark")
def marked(visit: Member, number: int, relevant: Annotated[bool, Form()], before: Before = None) -> Response:
    mark(visit, number, relevant=relevant)
    return RedirectResponse(f"/{f'?before={before}' if before else ''}#alert-{number}", 303)


@router.get("/feed/{token}")
def atom(visit: Anyone, token: str) -> Response:
    user = visit.holder(visit.links.read("feed", token, visit.now))
    if not user:
        raise HTTPException(401, "That feed's address has expired. Sign in for a new one.")
    found = [alert for alert, _ in alerts.page(visit.db, user, None, 2 * PAGE) if not alert.match.held_back]
    text = bytes(visit.page("feed.xml", user=user, alerts=found, timestamp=timestamp).body)
    return Response(
        text.translate(None, bytes(range(32)).translate(None, b"\t\n\r")), media_type="application/atom+xml"
    )


def _own_clip(visit: Visit, name: str) -> str:
    if name not in (own for own, _, _ in clips.of_profile(visit.db, visit.user or "")):
        raise HTTPException(404, "There is no such clip.")
    return name


@router.get("/clips/{name}")
def clip(visit: Member, name: str) -> Response:
    return FileResponse(visit.db.state / SAVED / _own_clip(visit, name))


@router.post("/clips/{name}/delete")
def delete_clip(visit: Member, name: str) -> Response:
    clips.remove(visit.db, _own_clip(visit, name))
    (visit.db.state / SAVED / name).unlink(missing_ok=True)
    return RedirectResponse("/#clips", 303)
