"""The application: its pages, the rules for every request, and its errors."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from alertd.records.errors import InputError
from alertd.store.database import Database
from alertd.text.query import QueryError
from alertd.web import alerts, api, day, search, sign_in, status, story, subscription
from alertd.web.site import Site
from alertd.web.visit import Visit

LARGEST_REQUEST = 65_536  # bytes
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self';"
        " base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # addresses hold keys
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Only POST changes anything, and no other site's page may send one with a reader's cookie."""
    size = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or not size.isdecimal() or int(size) > LARGEST_REQUEST:
        return JSONResponse({"detail": f"A request must state its size, of at most {LARGEST_REQUEST} bytes."}, 413)
    foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if request.method == "POST" and foreign and not request.url.path.startswith("/mail/"):
        return JSONResponse({"detail": "This request came from another site."}, 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _error(request: Request, error: Exception) -> Response:
    code, message = (error.status_code, error.detail) if isinstance(error, HTTPException) else (422, str(error))
    if isinstance(error, RequestValidationError):
        message = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, code)
    with Database(request.app.state.site.state) as db:
        return Visit(request, db).page("sign-in.html" if code == 401 else "message.html", code, message=message)


def create(site: Site) -> FastAPI:
    app = FastAPI(title="alertd", version="1", docs_url=None, redoc_url=None, openapi_url=None)
    app.state.site = site
    app.middleware("http")(_guard)
    for kind in (HTTPException, RequestValidationError, InputError, QueryError):
        app.add_exception_handler(kind, _error)
    for module in (alerts, day, search, sign_in, status, story, subscription):
        app.include_router(module.router, include_in_schema=False)
    app.include_router(api.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return app
