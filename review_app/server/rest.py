"""What every REST route shares, and the one place where errors become HTTP codes."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic_core import to_jsonable_python
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from curation import errors
from curation.model.record import Record
from curation.workspace.core import Context
from review_app.current_user import caller_of, storage_owner
from review_app.server.grouped_calls import run_in_group

R = TypeVar("R", bound=Record)

LARGEST_BODY = 2**20
OWNER_HEADER = "Goldsift-Owner"


class SomeoneElse(errors.GoldsiftError):
    """The person or the workspace has changed since the page was opened."""


_STATUS: dict[type[errors.GoldsiftError], int] = {
    errors.BadInput: 400,
    errors.NotSignedIn: 401,
    errors.NotAllowed: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    SomeoneElse: 412,
    errors.RedactionFailed: 422,
    errors.TooOften: 429,
    errors.Unavailable: 503,
}


@dataclass(frozen=True, repr=False)
class Call:
    """A request whose body has arrived."""

    request: Request
    body: bytes

    @property
    def context(self) -> Context:
        """The context of the caller: the browser's user, or the token's holder."""
        context = caller_of(self.request)
        if self.request.headers.get(OWNER_HEADER) not in (None, storage_owner(context)):
            raise SomeoneElse("The name or the workspace has changed. Reload this page.")
        return context

    def json(self) -> object:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise errors.BadInput("The request's body must be JSON.") from None

    def form(self) -> dict[str, str]:
        """The form's fields. One that was not sent reads as empty."""
        return defaultdict(str, parse_qsl(self.body.decode("utf-8", "replace")))

    def read(self, record: type[R]) -> R:
        return record.checked(self.json(), where="The request")


def route(
    method: str,
    path: str,
    handle: Callable[[Call], object],
    *,
    largest_body: int = LARGEST_BODY,
    at_once: int | None = None,
    is_short: Callable[[Call], bool] = lambda _: False,
    render: Callable[[Any], object] = lambda result: result,
) -> Route:
    """Make a route. `handle` runs in a thread, and returns a `Response` or data to send as JSON.

    Calls beyond `at_once` wait here, so that they do not use up the threads that save labels.
    Calls that are short share a commit, as `run_in_group` says. `render` turns the result into the
    data to send, after the commit, so that no writer waits for it.
    """
    turn = nullcontext() if at_once is None else asyncio.Semaphore(at_once)

    def work(call: Call) -> Callable[[], Response]:
        try:
            result = handle(call)
        except errors.GoldsiftError as error:
            return partial(error_response, error)
        return lambda: result if isinstance(result, Response) else json_response(render(result))

    async def endpoint(request: Request) -> Response:
        # The body is read first, so that a slow sender does not delay others.
        call = Call(request, await request.body())
        if is_short(call) and (response := await run_in_group(partial(work, call))):
            return response
        async with turn:
            return await run_in_threadpool(lambda: work(call)())

    limit = Middleware(RequestBodyLimitMiddleware, max_body_size=largest_body)
    return Route(path, endpoint, methods=[method], middleware=[limit])


def error_response(error: errors.GoldsiftError) -> Response:
    return json_response({"error": str(error)}, status_of(error), headers_for(error))


def status_of(error: errors.GoldsiftError) -> int:
    return next((_STATUS[kind] for kind in type(error).mro() if kind in _STATUS), 400)


def headers_for(error: errors.GoldsiftError) -> dict[str, str]:
    if isinstance(error, errors.TooOften):
        return {"Retry-After": str(error.seconds)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.NotSignedIn) else {}


def json_response(
    document: object, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    """Send the document as JSON. It may hold records at any depth."""
    text = json.dumps(document, allow_nan=False, separators=(",", ":"), default=to_jsonable_python)
    headers = {"Cache-Control": "no-store"} | (headers or {})
    return Response(text, status, headers, media_type="application/json")
