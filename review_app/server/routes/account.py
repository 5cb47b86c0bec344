"""The signed-in person's own account: who they are, and changing their password."""

from starlette.responses import Response

from curation.errors import BadInput, GoldsiftError, NotSignedIn, TooOften
from curation.model.accounts import SHORTEST_PASSWORD
from curation.workspace.access import change_own_password, own_account
from curation.workspace.core import Context
from review_app.server.cookies import browser_of, keep_signed_in
from review_app.server.plain_pages import go_on_to, plain_page
from review_app.server.rest import Call, route, status_of
from review_app.server.routes.sign_in import LARGEST_FORM, PASSWORDS_AT_ONCE


def _me(call: Call) -> dict[str, object]:
    return call.context.actor.model_dump(include={"name", "role", "signed_in"})


def _show(call: Call) -> Response:
    return _account_page(call.context, changed="changed" in call.request.query_params)


def _change_password(call: Call) -> Response:
    context, form = call.context, call.form()
    try:
        if form["new"] != form["again"]:
            raise BadInput("The two new passwords differ. Type them again.")
        browser = browser_of(context, call.request)
        signed_in = change_own_password(context, form["current"], form["new"], browser)
    except NotSignedIn:
        return _account_page(context, error=BadInput("That is not your current password."))
    except (BadInput, TooOften) as error:
        return _account_page(context, error=error)
    response = go_on_to("/account?changed")
    keep_signed_in(context, call.request, response, signed_in)
    return response


def _account_page(
    context: Context, *, changed: bool = False, error: GoldsiftError | None = None
) -> Response:
    if not context.actor.signed_in:
        return go_on_to("/")
    return plain_page(
        "account.html",
        status_of(error) if error else 200,
        account=own_account(context),
        shortest=SHORTEST_PASSWORD,
        changed=changed,
        error=error,
    )


routes = [
    route("GET", "/api/me", _me),
    route("GET", "/account", _show),
    route(
        "POST", "/account", _change_password, largest_body=LARGEST_FORM, at_once=PASSWORDS_AT_ONCE
    ),
]
