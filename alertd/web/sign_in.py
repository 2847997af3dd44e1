"""Signing in by a link, which is mailed or printed by `alertd link`."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from alertd.delivery import courier
from alertd.delivery.compose import Composer
from alertd.delivery.links import LIFETIMES, Links
from alertd.delivery.transports import Unavailable
from alertd.store import outbox
from alertd.store.database import Database
from alertd.web.site import Site
from alertd.web.visit import COOKIE, OPERATOR, Anyone, Visit

router = APIRouter()
SIGN_INS_PER_HOUR = 5  # mails to one address


def _mail_links(site: Site, email: str) -> None:
    """After the answer has gone, so that its timing does not tell whether the address is known."""
    settings, now = site.settings(), site.clock()
    users = {name: profile.email for name, profile in site.profiles().items()} | {OPERATOR: settings.operator or ""}
    users = {name: own for name, own in users.items() if own and own.casefold() == email.strip().casefold()}
    if not users:
        return
    with Database(site.state) as db:
        links, address = Links(db.secret(), settings.web.address), next(iter(users.values()))
        lines = [f"As {name or 'the operator'}: {links.to_sign_in(name, own, now)}" for name, own in users.items()]
        text = "\n\n".join(
            [*lines, "A link works for 15 minutes. If you did not ask for it, nothing needs to be done."]
        )
        with db.write():
            if outbox.posted_since(db, address, now - 3600, ("sign-in",)) < SIGN_INS_PER_HOUR:
                outbox.post(db, outbox.Mail("sign-in", "", address, now, subject="Your link to sign in", body=text))
        with suppress(Unavailable):
            courier.send_mail(Composer(db, settings, site.profiles()), site.clock)


@router.post("/sign-in")
def ask(visit: Anyone, email: Annotated[str, Form()], later: BackgroundTasks) -> Response:
    later.add_task(_mail_links, visit.site, email)
    return visit.page("message.html", message="If that address has a profile here, a link is on its way to it.")


def _invited(visit: Visit, token: str) -> str:
    user = visit.holder(visit.links.read("sign-in", token, visit.now))
    if user is None:
        raise HTTPException(401, "That link has expired. Ask for a new one.")
    return user


@router.get("/sign-in/{token}")
def confirm(visit: Anyone, token: str) -> Response:
    """Mail scanners open every link, so opening it does nothing yet."""
    return visit.page("confirm.html", name=_invited(visit, token) or "the operator")


@router.post("/sign-in/{token}")
def enter(visit: Anyone, token: str) -> Response:
    user, response = _invited(visit, token), RedirectResponse("/", 303)
    session = visit.links.sign("session", visit.now, user, visit.email_of(user) or "")
    secure = visit.settings.web.address.startswith("https:")
    response.set_cookie(COOKIE, session, int(LIFETIMES["session"]), httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
def leave() -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE)
    return response
