"""Middleware that refuses other sites and anonymous visitors, and sets the security headers."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from curation.errors import GoldsiftError, NotAllowed, NotSignedIn
from curation.model.loopback import is_loopback
from review_app.current_user import is_known_to_need_sign_in, needs_sign_in
from review_app.server.access_rules import check_access, needs_check, visitor_of
from review_app.server.offered_files import DOWNLOADS
from review_app.server.plain_pages import plain_page, to_sign_in
from review_app.server.rest import error_response, status_of
from review_app.server.websocket_guard import REFUSED, WatchedSocket

_POLICY = (
    "default-src 'self'",
    # Streamlit loads components from blobs, and its page has one inline statement. Browser
    # automation needs `eval`, and the app never passes log text to it.
    "script-src 'self' blob: 'unsafe-eval' 'sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA='",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_NOT_PAGES = ("/api/", "/_stcore/", DOWNLOADS)


class Guard:
    """Checks every request. It is pure ASGI, so that it covers Streamlit's websocket as well."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # Back would show a stored page, without asking whether its person is signed in.
                is_page = headers.get("content-type", "").startswith("text/html")
                if is_page or "Cache-Control" not in headers:
                    headers["Cache-Control"] = "no-store"
            await send(message)

        app = self.app
        if scope["type"] != "lifespan":
            connection = HTTPConnection(scope)
            try:
                app = await self._app_for(connection)
            except GoldsiftError as error:
                app = _refusal(connection, error)
        await app(scope, receive, send_with_headers)

    async def _app_for(self, connection: HTTPConnection) -> ASGIApp:
        """Only the checks that read the workspace take a thread."""
        await _refuse_other_hosts(connection)
        _refuse_other_sites(connection)
        if connection.scope["type"] == "websocket":
            return WatchedSocket(self.app, await run_in_threadpool(visitor_of, connection))
        if needs_check(connection):
            await run_in_threadpool(check_access, connection)
        return self.app


async def _refuse_other_hosts(connection: HTTPConnection) -> None:
    # This prevents DNS rebinding, in which a web site points its own name at this machine. With
    # sign-in that gains nothing, because no cookie is sent under that name.
    if is_known_to_need_sign_in() or is_loopback(_without_port(connection.headers.get("host", ""))):
        return
    if not await run_in_threadpool(needs_sign_in):
        raise NotAllowed("Open Goldsift as localhost or 127.0.0.1, until it has sign-in.")


def _refuse_other_sites(connection: HTTPConnection) -> None:
    headers = connection.headers
    host = headers.get("host", "")
    schemes = ("https",) if connection.scope["scheme"] in ("https", "wss") else ("http", "https")
    foreign = headers.get("origin") not in (None, *(f"{each}://{host}" for each in schemes))
    # A link from elsewhere may open a page, and nothing else.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    is_get = connection.scope.get("method") == "GET"
    opens_page = is_get and headers.get("sec-fetch-mode") == "navigate"
    if foreign or (from_elsewhere and not opens_page):
        raise NotAllowed(
            "Requests from other web sites are refused. A proxy must pass on the Host header."
        )


def _refusal(connection: HTTPConnection, error: GoldsiftError) -> ASGIApp:
    if connection.scope["type"] == "websocket":
        return WebSocketClose(REFUSED)
    scope = connection.scope
    if _is_page(connection) and isinstance(error, NotSignedIn):
        query = scope["query_string"].decode("latin-1")
        return to_sign_in(f"{scope['path']}?{query}" if query else scope["path"])
    if connection.headers.get("sec-fetch-mode") != "navigate":
        return error_response(error)
    if isinstance(error, NotSignedIn):
        return to_sign_in("/")
    return plain_page("problem.html", status_of(error), error=error)


def _is_page(connection: HTTPConnection) -> bool:
    scope = connection.scope
    return scope.get("method") == "GET" and not scope["path"].startswith(_NOT_PAGES)


def _without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).removeprefix("[").removesuffix("]")
