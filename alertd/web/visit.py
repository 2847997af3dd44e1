"""One request: who is asking, what they may see, and rendering for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from alertd.delivery.links import Links
from alertd.delivery.rendering import environment
from alertd.store.database import Database
from alertd.web.site import Site

COOKIE = "alertd"
OPERATOR = ""  # in place of a profile's name
_TEMPLATES = Path(__file__).parent / "templates"


class Visit:
    def __init__(self, request: Request, db: Database) -> None:
        self.site: Site = request.app.state.site
        self.request, self.db, self.now, self.settings = request, db, self.site.clock(), self.site.settings()
        self.links = Links(db.secret(), self.settings.web.address)
        token = request.headers.get("authorization", "").removeprefix("Bearer ") or request.cookies.get(COOKIE, "")
        self.user = self.holder(self.links.read("session", token, self.now))

    def email_of(self, user: str) -> str | None:
        profile = self.site.profiles().get(user)
        return (self.settings.operator or "") if user == OPERATOR else profile.email if profile else None

    def holder(self, claims: list[str] | None) -> str | None:
        """A profile that is gone, or has another address now, no longer counts."""
        return claims[0] if claims and self.email_of(claims[0]) == claims[1] else None

    @property
    def is_operator(self) -> bool:
        return self.user is not None and self.email_of(self.user) == self.email_of(OPERATOR)

    @property
    def zone(self) -> ZoneInfo:
        profile = self.site.profiles().get(self.user or "")
        return (profile and profile.timezone) or self.settings.zone

    def page(self, name: str, status: int = 200, /, **values: object) -> HTMLResponse:
        template = environment(_TEMPLATES).get_template(name)
        return HTMLResponse(template.render({"visit": self, "zone": self.zone, **values}), status)


def _visit(request: Request) -> Iterator[Visit]:
    with Database(request.app.state.site.state) as db:
        yield Visit(request, db)


Anyone = Annotated[Visit, Depends(_visit)]


@dataclass(frozen=True)
class _Gate:
    operator: bool

    def __call__(self, visit: Anyone) -> Visit:
        if visit.user is None:
            raise HTTPException(401, "Please sign in.")
        if self.operator and not visit.is_operator:
            raise HTTPException(403, "Only the operator may see this.")
        return visit


Member = Annotated[Visit, Depends(_Gate(operator=False))]
Operator = Annotated[Visit, Depends(_Gate(operator=True))]
