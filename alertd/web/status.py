"""How things stand: for the operator, and in one word for anyone."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from alertd.archive import status
from alertd.web.visit import Operator

router = APIRouter()


@router.get("/health")
def health(request: Request) -> Response:
    return PlainTextResponse("ok") if request.app.state.site.healthy() else PlainTextResponse("stuck", 503)


@router.get("/status")
def page(visit: Operator) -> Response:
    return visit.page("status.html", report=status.gather(visit.db, visit.settings, visit.now))
