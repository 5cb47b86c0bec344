"""An admin's dialogs for adding and changing an account."""

import streamlit as st

from curation.errors import BadInput
from curation.model.accounts import SHORTEST_PASSWORD, Account, Link
from curation.model.people import LONGEST_NAME, ROLES, AccessRole
from curation.workspace import access
from curation.workspace.core import Context
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.opened_on import replacing
from review_app.widgets.page import errors_shown_inline, literal

_MAY = {
    "reporter": "Flags bad replies",
    "reviewer": "Also reviews conversations",
    "curator": "Also runs queues, resolves, proposes and approves",
    "admin": "Also manages people, settings and erasure",
}
_PASSWORD, _EMAIL, _SUBJECT = "Password", "Single sign-on, by email", "Single sign-on, by subject"


def add_person(context: Context, draft: Draft) -> None:
    if not context.actor.signed_in:
        _add_first_admin(context, draft)
        return
    method = _ask_method(context, draft)
    with st.form(draft.control("person"), border=False), errors_shown_inline():
        name, role = _ask_name(draft, ""), ask_role(draft, "reviewer")
        credentials = _ask_credentials(draft, method)
        if st.form_submit_button("Add", type="primary"):
            added = access.add_account(context, name, role, _confirmed(*credentials))
            done(f"{added.name} can now sign in, as {added.role}.")


def change_person(context: Context, account: Account, draft: Draft) -> None:
    st.markdown(f"**{literal(account.name)}**")
    if account.name == context.actor.name:
        st.warning("This is your own account. A change here can sign you out, or end your role.")
    role, sign_in, status = st.tabs(["Role", "Sign-in", "Access"])
    with role:
        # A dialog reruns by itself, so the screen's list may be old by now.
        now = next(each.role for each in access.list_accounts(context) if each.name == account.name)
        replaced = replacing(draft, "role", now, f"The role is now {now}.")
    with role, st.form(draft.control("role"), border=False), errors_shown_inline():
        chosen = ask_role(draft, now)
        if st.form_submit_button("Save role", type="primary"):
            changed = access.change_role(context, account.name, chosen, replacing=replaced)
            done(f"{account.name} now has the role {chosen}.{_tokens_left(context, changed)}")
    with sign_in, errors_shown_inline():
        _offer_new_credentials(context, account, draft)
    with status, errors_shown_inline():
        _offer_access(context, account)


def ask_role(draft: Draft, present: AccessRole) -> AccessRole:
    captions = [_MAY[role] for role in ROLES]
    return st.radio(
        "Role", ROLES, ROLES.index(present), str.capitalize, draft.key("role"), captions=captions
    )


def _add_first_admin(context: Context, draft: Draft) -> None:
    st.write("This account is an admin's. From then on everyone has to sign in, for good.")
    with st.form(draft.control("first admin"), border=False), errors_shown_inline():
        name, credentials = _ask_name(draft, context.actor.name), _ask_credentials(draft, _PASSWORD)
        if st.form_submit_button("Add, and turn on sign-in", type="primary"):
            access.add_account(context, name, "admin", _confirmed(*credentials))
            st.success("Sign-in is on.")


def _offer_new_credentials(context: Context, account: Account, draft: Draft) -> None:
    method = _ask_method(context, draft)
    with st.form(draft.control("credentials"), border=False):
        typed = _ask_credentials(draft, method)
        st.caption("It replaces how they sign in now, and signs them out everywhere.")
        if not st.form_submit_button("Save sign-in", type="primary"):
            return
    if isinstance(credentials := _confirmed(*typed), Link):
        access.link_account(context, account.name, credentials)
        done(f"{account.name} now signs in by single sign-on.")
    access.reset_password(context, account.name, credentials)
    done(f"{account.name} has a new password.")


def _offer_access(context: Context, account: Account) -> None:
    st.write("A disabled person cannot sign in. Their labels stay, and count.")
    with st.container(horizontal=True):
        if st.button("Enable" if account.disabled else "Lift a lock-out"):
            access.enable_account(context, account.name)
            done(f"{account.name} can sign in.")
        if not account.disabled and st.button("Sign out everywhere"):
            access.revoke_sessions(context, account.name)
            done(f"{account.name} is signed out.")
        if not account.disabled and st.button("Disable"):
            disabled = access.disable_account(context, account.name)
            done(f"{account.name} is disabled.{_tokens_left(context, disabled)}")


def _ask_name(draft: Draft, present: str) -> str:
    hint = "Labels made earlier under this name become theirs."
    return st.text_input(
        "Name", present, LONGEST_NAME, draft.key("name"), placeholder=hint, autocomplete="off"
    )


def _ask_method(context: Context, draft: Draft) -> str:
    if context.settings.sign_in.oidc is None:
        return _PASSWORD
    return st.selectbox("Signs in by", (_EMAIL, _SUBJECT, _PASSWORD), key=draft.key("method"))


def _ask_credentials(draft: Draft, method: str) -> tuple[str | Link, str]:
    """Ask for a password or a single sign-on link. The second value is the repeated password."""
    if method == _EMAIL:
        return Link(
            email=st.text_input("Email address at the provider", key=draft.key("email"))
        ), ""
    if method == _SUBJECT:
        hint = "They are shown it when they try to sign in."
        typed = st.text_input("Subject at the provider", key=draft.key("subject"), placeholder=hint)
        return Link(subject=typed), ""
    hint = f"{SHORTEST_PASSWORD} characters or more"
    password = st.text_input(
        "Password", key=draft.control("password"), type="password", placeholder=hint
    )
    return password, st.text_input("Password again", key=draft.control("again"), type="password")


def _confirmed(credentials: str | Link, again: str) -> str | Link:
    if isinstance(credentials, str) and credentials != again:
        raise BadInput("The two passwords differ. Type them again.")
    return credentials


def _tokens_left(context: Context, account: Account) -> str:
    names = access.tokens_beyond(context, account)
    return f" Tokens that they made still work: {', '.join(names)}." if names else ""
