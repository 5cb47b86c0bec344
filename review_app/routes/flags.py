"""Flags from other programs. Each needs a token, and is limited in size and rate."""

import asyncio
import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import AsyncExitStack

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curation.errors import BadInput
from curation.model.flags import LARGEST_FLAG, FlagReceipt
from curation.workspace.context import Context
from curation.workspace.flags import flag_conversation, flag_stored
from curation.workspace.tokens import bearer_of
from review_app.acting import served_context
from review_app.rest import Call, json_response, route

_MINUTE = 60.0
_FLAGS_AT_ONCE = 4


class RateLimit:
    """So many calls in any one minute for each caller, all at once if they like."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._calls: dict[str, deque[float]] = defaultdict(deque)

    def seconds_to_wait(self, caller: str, per_minute: int) -> int:
        """Zero counts the call as made."""
        with self._lock:
            now, calls = self._clock(), self._calls[caller]
            while calls and calls[0] <= now - _MINUTE:
                calls.popleft()
            if len(calls) >= per_minute:
                return math.ceil(calls[-per_minute] + _MINUTE - now)
            calls.append(now)
            return 0


class _FewAtOnce:
    """A burst of flags waits here, and not in the threads that reviewers' answers need too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turns = app, asyncio.Semaphore(_FLAGS_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_then_wait() -> Message:
            message = await receive()
            # Only once the body is whole, so that a slow sender holds nobody up.
            if message["type"] == "http.request" and not message.get("more_body"):
                await turn.enter_async_context(self._turns)
            return message

        async with AsyncExitStack() as turn:
            await self._app(scope, receive_then_wait, send)


_rate_limit = RateLimit()


def _post_flag(call: Call) -> Response:
    scheme, _, token = call.request.headers.get("authorization", "").partition(" ")
    context = bearer_of(served_context(), token.strip()) if scheme.lower() == "bearer" else None
    if context is None:
        advice = "Send `Authorization: Bearer TOKEN`, with a token from `goldsift token create`."
        return json_response({"error": advice}, 401, {"WWW-Authenticate": "Bearer"})
    limit = context.settings.flags.per_minute
    if seconds := _rate_limit.seconds_to_wait(context.actor.name, limit):
        advice = f"A token may send {limit:,} flags a minute. Try again in {seconds} seconds."
        return json_response({"error": advice}, 429, {"Retry-After": str(seconds)})
    receipt = _flag(context, call.json())
    return json_response(receipt, 201 if receipt.added else 200)


def _flag(context: Context, body: object) -> FlagReceipt:
    # Not a pydantic record, whose error for an unknown field would quote the sender's text.
    fields = body if isinstance(body, dict) else {}
    match {"source": ""} | {name: value for name, value in fields.items() if value is not None}:
        case {"conversation": dict() | list() as record, "reason": str(why), "source": str(source)}:
            return flag_conversation(context, record, why, source=source)
        case {"conversation_id": str(name), "reason": str(why)}:
            return flag_stored(context, name, why)
    raise BadInput(
        'Send {"conversation": {"messages": [...]}, "reason": "..."}, or for a stored one '
        '{"conversation_id": "...", "reason": "..."}.'
    )


_route = route("POST", "/api/flags", _post_flag, largest_body=LARGEST_FLAG)
_route.app = _FewAtOnce(_route.app)
routes = [_route]
