"""Making, listing and revoking the tokens with which programs call the API."""

import streamlit as st

from curation.model.accounts import TokenRecord
from curation.workspace.access import create_token, list_tokens, revoke_token
from curation.workspace.core import Context
from review_app.screens.people.account_forms import ask_role
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, literal


def show_tokens(context: Context) -> None:
    st.write("A token lets a program act in a role, such as a support bot that sends flags.")
    if st.button("Make a token", icon=":material/key:"):
        _make(context)
    with st.container(gap="xsmall"):
        for token in sorted(list_tokens(context), key=lambda each: each.revoked_at is not None):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(_described(token), width="stretch")
                key = f"revoke:{token.name}"
                if not token.revoked_at and st.button("Revoke", key=key, type="tertiary"):
                    _revoke(context, token)


def _described(token: TokenRecord) -> str:
    title = f"**{literal(token.name)}** :gray-badge[{token.role.capitalize()}]"
    about = f"Made by {token.created_by} on {token.created_at:%Y-%m-%d}"
    if token.revoked_at:
        title += " :red-badge[Revoked]"
        about += f" · revoked by {token.revoked_by} on {token.revoked_at:%Y-%m-%d}"
    return f"{title}  \n{literal(about)}"


@st.dialog("Make a token", on_dismiss="rerun")
def _make(context: Context) -> None:
    place = st.empty()
    with place.form("token", border=False):
        name, role = st.text_input("Who or what will hold it"), ask_role("reporter")
        asked = st.form_submit_button("Make it", type="primary")
    if asked:
        with errors_shown_inline():
            token = create_token(context, name, role)
            with place.container():
                st.write("Copy it now. It cannot be shown again.")
                st.code(token, language=None, wrap_lines=True)


@st.dialog("Revoke this token?")
def _revoke(context: Context, token: TokenRecord) -> None:
    st.write(f"Whatever uses **{literal(token.name)}** stops working at once.")
    if st.button("Revoke it", type="primary"):
        with errors_shown_inline():
            revoke_token(context, token.name)
            done(f"The token '{token.name}' no longer works.")
