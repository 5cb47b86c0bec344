"""Making, listing and revoking the tokens with which programs call the API."""

from functools import partial

import streamlit as st

from curation.model.accounts import TokenRecord
from curation.workspace.access import create_token, list_tokens, revoke_token
from curation.workspace.core import Context
from review_app.screens.people.account_forms import ask_role
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import literal

_TOKEN = "token just made"


def show_tokens(context: Context) -> None:
    st.write("A token lets a program act in a role, such as a support bot that sends flags.")
    makes = st.button("Make a token", icon=":material/key:")
    dialog("Make a token", opens=makes, show=partial(_make, context))
    with st.container(gap="xsmall"):
        for token in sorted(list_tokens(context), key=lambda each: each.revoked_at is not None):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(_described(token), width="stretch")
                if not token.revoked_at:
                    dialog(
                        "Revoke this token?",
                        token.name,
                        opens=st.button("Revoke", key=f"revoke:{token.name}", type="tertiary"),
                        show=partial(_revoke, context, token),
                    )


def _described(token: TokenRecord) -> str:
    title = f"**{literal(token.name)}** :gray-badge[{token.role.capitalize()}]"
    about = f"Made by {token.created_by} on {token.created_at:%Y-%m-%d}"
    if token.revoked_at:
        title += " :red-badge[Revoked]"
        about += f" · revoked by {token.revoked_by} on {token.revoked_at:%Y-%m-%d}"
    return f"{title}  \n{literal(about)}"


def _make(context: Context, draft: Draft) -> None:
    """The token is kept in the session alone, and never in the draft."""
    if name := draft.data.get("made"):
        made_in, token = st.session_state.get(_TOKEN, (None, None))
        if made_in == draft.control("token"):
            st.write("Copy it now. It cannot be shown again.")
            st.code(token, language=None, wrap_lines=True)
        else:
            st.warning(
                f"The token for **{literal(name)}** was made, and cannot be shown again. If you "
                "have not copied it, revoke it and make another."
            )
        return
    with st.form(draft.control("form"), border=False):
        name = st.text_input("Who or what will hold it", key=draft.key("name"))
        role = ask_role(draft, "reporter")
        if st.form_submit_button("Make it", type="primary"):
            st.session_state[_TOKEN] = draft.control("token"), create_token(context, name, role)
            draft.data["made"] = name


def _revoke(context: Context, token: TokenRecord, _: Draft) -> None:
    st.write(f"Whatever uses **{literal(token.name)}** stops working at once.")
    if st.button("Revoke it", type="primary"):
        revoke_token(context, token.name)
        done(f"The token '{token.name}' no longer works.")
