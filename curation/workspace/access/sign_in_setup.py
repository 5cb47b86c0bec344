"""Finds faults in the sign-in set-up, without using the network."""

import os

from curation.errors import BadInput
from curation.model.loopback import is_loopback
from curation.store.access.accounts import is_switched_on
from curation.workspace.access.accounts import admins_who_can_sign_in
from curation.workspace.access.sessions import sign_in_is_on
from curation.workspace.core.context import Context, needs
from curation.workspace.core.settings import SECRET_VARIABLE


@needs("admin")
def sign_in_faults(context: Context) -> list[BadInput]:
    """List the faults, each with how to fix it."""
    faults, provider = [], context.settings.sign_in.oidc
    with context.database.reading() as tx:
        if (provider or is_switched_on(tx)) and not admins_who_can_sign_in(context, tx):
            hint = "Add one: `goldsift user add NAME --role admin`."
            faults.append(BadInput("No admin can sign in.", hint=hint))
    if provider and not os.environ.get(SECRET_VARIABLE):
        hint = f"Set {SECRET_VARIABLE} where the app runs, and restart the app."
        faults.append(BadInput("Single sign-on lacks its client secret.", hint=hint))
    return faults


def refuse_unguarded_address(context: Context, host: str) -> None:
    """Refuse to serve other machines without sign-in, since every visitor would be an admin."""
    if not sign_in_is_on(context) and not is_loopback(host):
        raise BadInput(
            "This workspace has no sign-in yet, so it is served only on this machine. "
            "To open it to others, first add an account.",
            hint="Run `goldsift user add NAME --role admin`, or leave out --host.",
        )
