"""What every REST route shares, and the one place where errors become HTTP codes."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic_core import to_jsonable_python
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from curation import errors
from curation.model.record import Record
from curation.workspace.context import Context
from review_app.acting import acting_context, desk_owner

R = TypeVar("R", bound=Record)

LARGEST_BODY = 2**20
OWNER_HEADER = "Goldsift-Owner"


class SomeoneElse(errors.GoldsiftError):
    """The page was opened by another person, or on another workspace, than the request reached."""


_STATUS: dict[type[errors.GoldsiftError], int] = {
    errors.BadInput: 400,
    errors.NotAllowed: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    SomeoneElse: 412,
    errors.RedactionFailed: 422,
    errors.Unavailable: 503,
}


@dataclass(frozen=True, repr=False)
class Call:
    """A request whose body has arrived."""

    request: Request
    body: bytes

    @property
    def context(self) -> Context:
        """As the browser's person. A route that takes tokens starts from `served_context()`."""
        context = acting_context(self.request.cookies)
        if self.request.headers.get(OWNER_HEADER) not in (None, desk_owner(context)):
            raise SomeoneElse("The name or the workspace has changed. Reload this page.")
        return context

    def json(self) -> object:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise errors.BadInput("The request's body must be JSON.") from None

    def read(self, record: type[R]) -> R:
        return record.checked(self.json(), where="The request")


def route(
    method: str, path: str, handle: Callable[[Call], object], *, largest_body: int = LARGEST_BODY
) -> Route:
    """`handle` runs in a thread, and returns a `Response` or what is to be sent as JSON."""

    def respond(call: Call) -> Response:
        try:
            result = handle(call)
        except errors.GoldsiftError as error:
            status = next((_STATUS[kind] for kind in type(error).mro() if kind in _STATUS), 400)
            return json_response({"error": str(error)}, status)
        return result if isinstance(result, Response) else json_response(result)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(respond, Call(request, await request.body()))

    limit = Middleware(RequestBodyLimitMiddleware, max_body_size=largest_body)
    return Route(path, endpoint, methods=[method], middleware=[limit])


def json_response(
    document: object, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    """Records may stand anywhere in the document."""
    text = json.dumps(document, allow_nan=False, separators=(",", ":"), default=to_jsonable_python)
    headers = {"Cache-Control": "no-store"} | (headers or {})
    return Response(text, status, headers, media_type="application/json")
