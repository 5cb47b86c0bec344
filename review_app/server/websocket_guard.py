"""Closes a page's websocket when its session ends or its role changes.

Streamlit's callbacks, fragments and downloads keep the `Context` of the run that made them. They
run only on a message from the browser, so each message is checked before Streamlit sees it.
"""

import asyncio

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curation.errors import GoldsiftError
from review_app.server.access_rules import visitor_of
from review_app.server.offered_files import note_offers

# Streamlit resumes a page for anyone who knows its id, unless this header has another value.
VISITOR_HEADER = "Goldsift-Visitor"
REFUSED = 1008

_CHECK_SECONDS = 2


class WatchedSocket:
    """One websocket connection of `visitor`."""

    def __init__(self, app: ASGIApp, visitor: str) -> None:
        self._app, self._visitor, self._is_closed = app, visitor, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        MutableHeaders(scope=scope)[VISITOR_HEADER] = self._visitor
        connection = HTTPConnection(scope)

        async def receive_if_allowed() -> Message:
            message = await self._next_message(connection, receive)
            if message is None:
                await send_while_open({"type": "websocket.close", "code": REFUSED})
            return message or {"type": "websocket.disconnect", "code": REFUSED}

        async def send_while_open(message: Message) -> None:
            if not self._is_closed:
                self._is_closed = message["type"] == "websocket.close"
                note_offers(self._visitor, message.get("bytes") or b"")
                await send(message)

        await self._app(scope, receive_if_allowed, send_while_open)

    async def _next_message(self, connection: HTTPConnection, receive: Receive) -> Message | None:
        """Wait for a message. Return None as soon as the visitor's session or role has changed."""
        arriving = asyncio.ensure_future(receive())
        try:
            while True:
                await asyncio.wait([arriving], timeout=_CHECK_SECONDS)
                message = arriving.result() if arriving.done() else None
                if message and message["type"] != "websocket.receive":
                    return message
                if not await run_in_threadpool(self._is_same, connection, message is not None):
                    return None
                if message:
                    return message
        finally:
            arriving.cancel()

    def _is_same(self, connection: HTTPConnection, in_use: bool) -> bool:
        try:
            return visitor_of(connection, in_use=in_use) == self._visitor
        except GoldsiftError:
            return False
