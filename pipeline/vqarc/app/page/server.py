"""Running the page's server, for this machine only."""

import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from vqarc.answering.answerer import Answerer
from vqarc.app.page.routes import Routes
from vqarc.collection.collection import Collection
from vqarc.console import say
from vqarc.errors import UserError

_MOST_BYTES = 200_000_000
_OWN_HOSTS = ("127.0.0.1", "localhost")


def serve(answerer: Answerer, collection: Path | None, port: int, warm_up: bool) -> None:
    """`warm_up` answers the examples while nobody is asking."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UserError(f"cannot listen on port {port}, so give another --port: {error}") from None
    routes = Routes(answerer, Collection(collection, answerer) if collection else None)
    if warm_up:
        routes.warm_up()
    say(f"Serving on http://127.0.0.1:{port}; press Ctrl+C to stop.")
    try:
        uvicorn.Server(uvicorn.Config(make_app(routes), log_level="warning")).run([listener])
    finally:
        routes.close()


def make_app(routes: Routes) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(routes.router)

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[..., Awaitable[Response]]) -> Response:
        # Another site's page could otherwise use the visitor's browser to reach this one.
        own = f"{request.url.scheme}://{request.url.netloc}"
        if request.url.hostname not in _OWN_HOSTS or request.headers.get("origin", own) != own:
            return _error("this server answers its own page only", 403)
        if "transfer-encoding" in request.headers:
            return _error("a request should state its Content-Length", 411)
        if int(request.headers.get("content-length", 0)) > _MOST_BYTES:
            return _error(f"the picture is over the limit of {_MOST_BYTES // 10**6} MB", 413)
        return await proceed(request)

    @app.exception_handler(UserError)
    def refused(request: Request, error: UserError) -> Response:
        return _error(str(error), 400)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _error(f"{first['loc'][-1]}: {first['msg']}", 400)

    @app.exception_handler(Exception)
    def failed(request: Request, error: Exception) -> Response:
        return _error(f"vqarc failed with {type(error).__name__}; its terminal says where", 500)

    return app


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)
