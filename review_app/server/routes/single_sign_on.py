"""Single sign-on. The flow's state travels in a signed cookie, so any process can finish it."""

import hmac
from datetime import timedelta

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.responses import Response

from curation.errors import BadInput, GoldsiftError, NotAllowed, NotFound
from curation.workspace.access import sign_in_as
from curation.workspace.core import Context, OidcSettings
from review_app.current_user import served_context
from review_app.server.cookies import browser_of, drop_cookie, flow_cookie, set_cookie
from review_app.server.oidc_provider import Flow, begin_flow, finish_flow
from review_app.server.plain_pages import go_on_to, own_address
from review_app.server.rest import Call, route
from review_app.server.routes.sign_in import sign_in_page, welcome

_CALLBACK = "/sign-in/callback"
_FLOW_LIFE = timedelta(minutes=10)
# A slow provider must not take up the threads that reviewers' answers need.
_CALLS_AT_ONCE = 4


def _begin(call: Call) -> Response:
    context, request = served_context(), call.request
    wanted = own_address(request.query_params.get("next", "/"))
    callback = str(request.url.replace(path=_CALLBACK, query=""))
    try:
        address, flow = begin_flow(_provider(context), callback, wanted)
    except GoldsiftError as error:
        return sign_in_page(wanted, error=error)
    response, signed = go_on_to(address), _signer(context).dumps(flow.model_dump())
    set_cookie(request, response, flow_cookie(context), signed, _FLOW_LIFE)
    return response


def _finish(call: Call) -> Response:
    context, request, wanted = served_context(), call.request, "/"
    try:
        flow = _flow_of(context, call)
        wanted, code = flow.wanted, request.query_params.get("code")
        if not code:
            raise NotAllowed("The provider did not sign you in. Try again, or ask an admin.")
        identity = finish_flow(_provider(context), flow, code)
        signed_in = sign_in_as(context, identity, browser_of(context, request).address)
    except GoldsiftError as error:
        return sign_in_page(wanted, error=error)
    response = welcome(call, signed_in, wanted)
    drop_cookie(request, response, flow_cookie(context))
    return response


def _flow_of(context: Context, call: Call) -> Flow:
    signed = call.request.cookies.get(flow_cookie(context), "")
    stale = BadInput("That sign-in took too long, or began in another window. Try again.")
    try:
        flow = Flow(**_signer(context).loads(signed, max_age=int(_FLOW_LIFE.total_seconds())))
    except BadData:
        raise stale from None
    state = call.request.query_params.get("state", "")
    if not hmac.compare_digest(state.encode(), flow.state.encode()):
        raise stale
    return flow


def _provider(context: Context) -> OidcSettings:
    if provider := context.settings.sign_in.oidc:
        return provider
    raise NotFound("Single sign-on is not set up here. Use your name and password.")


def _signer(context: Context) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(context.key, salt="single sign-on")


routes = [
    route("GET", "/sign-in/provider", _begin, at_once=_CALLS_AT_ONCE),
    route("GET", _CALLBACK, _finish, at_once=_CALLS_AT_ONCE),
]
