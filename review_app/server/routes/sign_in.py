"""Signing in with a password, and signing out."""

from urllib.parse import urlsplit

from starlette.responses import Response

from curation.errors import GoldsiftError, NotSignedIn, TooOften
from curation.model.accounts import SignedIn
from curation.workspace.access import sign_in, sign_out
from review_app.current_user import needs_sign_in, served_context
from review_app.server.cookies import browser_of, drop_cookie, keep_signed_in, session_cookie
from review_app.server.plain_pages import go_on_to, own_address, plain_page
from review_app.server.rest import Call, headers_for, route, status_of

LARGEST_FORM = 64 * 1024
# Each check of a password takes 64 MB.
PASSWORDS_AT_ONCE = 2


def sign_in_page(wanted: str, *, name: str = "", error: GoldsiftError | None = None) -> Response:
    provider = served_context().settings.sign_in.oidc
    page = plain_page(
        "sign_in.html",
        status_of(error) if error else 200,
        provider=provider and urlsplit(provider.issuer).hostname,
        next=own_address(wanted),
        name=name,
        error=error,
    )
    page.headers.update(headers_for(error) if error else {})
    return page


def welcome(call: Call, signed_in: SignedIn, wanted: str) -> Response:
    """End this browser's earlier session, set the new cookie, and redirect to `wanted`."""
    response = go_on_to(own_address(wanted))
    _end_session(call)
    keep_signed_in(served_context(), call.request, response, signed_in)
    return response


def _show(call: Call) -> Response:
    wanted = call.request.query_params.get("next", "/")
    return sign_in_page(wanted) if needs_sign_in() else go_on_to(own_address(wanted))


def _sign_in(call: Call) -> Response:
    context, form = served_context(), call.form()
    browser = browser_of(context, call.request)
    try:
        signed_in = sign_in(context, form["name"], form["password"], browser)
    except (NotSignedIn, TooOften) as error:
        return sign_in_page(form["next"], name=form["name"], error=error)
    return welcome(call, signed_in, form["next"])


def _sign_out(call: Call) -> Response:
    response = go_on_to("/sign-in")
    _end_session(call)
    drop_cookie(call.request, response, session_cookie(served_context()))
    return response


def _end_session(call: Call) -> None:
    context = served_context()
    if secret := call.request.cookies.get(session_cookie(context)):
        sign_out(context, secret)


routes = [
    route("GET", "/sign-in", _show),
    route("POST", "/sign-in", _sign_in, largest_body=LARGEST_FORM, at_once=PASSWORDS_AT_ONCE),
    route("POST", "/sign-out", _sign_out),
]
