"""Pausing and unsubscribing, from the link in a mail."""

from math import inf
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response

from alertd.records.units import DAY
from alertd.store import outbox
from alertd.web.visit import Anyone, Visit

router = APIRouter()
_PAUSES = {"resume": 0.0, "day": DAY, "week": 7 * DAY, "unsubscribe": inf}


def _subscription(visit: Visit, token: str) -> tuple[str, str]:
    claims = visit.links.read("mail", token, visit.now)
    if not claims:
        raise HTTPException(403, "That link has expired. Use the one in a newer mail.")
    return claims[0], claims[1]


@router.get("/mail/{token}")
def show(visit: Anyone, token: str) -> Response:
    profile, recipient = key = _subscription(visit, token)
    until = outbox.paused(visit.db, visit.now).get(key)
    return visit.page("subscription.html", profile=profile, recipient=recipient, until=until, for_good=until == inf)


@router.post("/mail/{token}")
def change(
    visit: Anyone,
    token: str,
    action: Annotated[Literal["resume", "day", "week", "unsubscribe"], Form()] = "unsubscribe",
) -> Response:
    """RFC 8058's one click names no action."""
    outbox.pause(visit.db, *_subscription(visit, token), visit.now + _PAUSES[action])
    return show(visit, token)
