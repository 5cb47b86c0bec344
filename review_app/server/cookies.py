"""The cookies' names, and how the server sets them."""

from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from curation.model.accounts import Browser, SignedIn
from curation.model.digests import keyed_digest
from curation.workspace.core import Context

# The server decides when a session ends, so its cookie only has to outlast the longest one.
_YEAR = timedelta(days=365)


def name_cookie(context: Context) -> str:
    return _named(context, "name")


def session_cookie(context: Context) -> str:
    return _named(context, "session")


def flow_cookie(context: Context) -> str:
    return _named(context, "flow")


def browser_of(context: Context, request: Request) -> Browser:
    address = request.client.host if request.client else "unknown"
    return Browser(address=address[:100], proof=request.cookies.get(_named(context, "known"), ""))


def keep_signed_in(context: Context, request: Request, response: Response, kept: SignedIn) -> None:
    set_cookie(request, response, session_cookie(context), kept.secret, _YEAR)
    if kept.proof:
        set_cookie(request, response, _named(context, "known"), kept.proof, _YEAR)


def set_cookie(
    request: Request, response: Response, name: str, value: str, life: timedelta
) -> None:
    # A form's origin shows that TLS is in use, even where the proxy's headers are not trusted.
    tls = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    seconds = int(life.total_seconds())
    response.set_cookie(name, value, seconds, secure=tls, httponly=True, samesite="lax")


def drop_cookie(request: Request, response: Response, name: str) -> None:
    set_cookie(request, response, name, "", timedelta())


def _named(context: Context, kind: str) -> str:
    # Browsers share cookies between ports, so each workspace has cookies of its own.
    return f"goldsift_{kind}_{keyed_digest(context.key, 'name cookie', '')[:12]}"
