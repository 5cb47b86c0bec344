"""Keeps other web sites out, and keeps our pages from fetching anything from elsewhere."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from curation.model.addresses import is_loopback

_POLICY = (
    "default-src 'self'",
    # Streamlit loads components from blobs, and its page has one inline statement. Browser
    # automation waits by `eval`; nothing in the app hands it log text.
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


class Guard:
    """Pure ASGI, so that it covers Streamlit's websocket as well."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (cause := _cause_to_refuse(scope)):
            is_http = scope["type"] == "http"
            app = JSONResponse({"error": cause}, 403) if is_http else WebSocketClose(1008)
        await app(scope, receive, send_with_headers)


def _cause_to_refuse(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    # Any other name may be a web site that has pointed its own name at this machine.
    if not is_loopback(_without_port(host)):
        return "Open Goldsift as localhost or 127.0.0.1."
    origin = headers.get("origin")
    foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
    # A link from elsewhere may open a page, and nothing else.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    opens_page = scope.get("method") == "GET" and headers.get("sec-fetch-mode") == "navigate"
    if foreign or (from_elsewhere and not opens_page):
        return "Requests from other web sites are refused."
    return None


def _without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).removeprefix("[").removesuffix("]")
