"""People: accounts, who is signed in, and tokens for programs."""

from functools import partial

import streamlit as st

from curation.model.accounts import Account, Session
from curation.workspace.access import list_accounts, list_sessions, revoke_sessions, sign_in_faults
from curation.workspace.core import Context
from review_app.screens.people.account_forms import add_person, change_person
from review_app.screens.people.approvals import show_approvals
from review_app.screens.people.tokens import show_tokens
from review_app.widgets.address import Choice
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import current_context, errors_shown_inline, literal

MAX_LISTED = 40


def show_accounts(context: Context) -> None:
    accounts = list_accounts(context)
    if not context.actor.signed_in:
        st.info(
            "Nobody has to sign in, so names are taken on trust and only this computer can open "
            "Goldsift. To work as a team, add your own account first."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        adds = st.button("Add a person", icon=":material/person_add:", type="primary")
        dialog("Add a person", opens=adds, show=partial(add_person, context))
        wanted = ""
        if len(accounts) > MAX_LISTED:
            draft = Draft("find a person", private=True)
            wanted = st.text_input("Find a name", key=draft.key("name"), width=260)
    found = [each for each in accounts if wanted.strip().casefold() in each.name.casefold()]
    with st.container(gap="xsmall"):
        for account in sorted(found, key=lambda each: each.disabled)[:MAX_LISTED]:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.markdown(described(account, context.actor.name), width="stretch")
                dialog(
                    "Change an account",
                    account.name,
                    opens=st.button("Change", key=f"change:{account.name}", type="tertiary"),
                    show=partial(change_person, context, account),
                    start=partial(account.model_dump, include={"role"}),
                )
    say_if_cut_short(len(found), "Type a name to find the others.")


def described(account: Account, viewer: str) -> str:
    badges = [account.role.capitalize()] + ["You"] * (account.name == viewer)
    title = " ".join(f":gray-badge[{each}]" for each in badges)
    title += " :red-badge[Disabled]" * account.disabled
    last = account.last_signed_in_at
    about = [
        account.signs_in_by.capitalize(),
        account.email or account.subject,
        f"last signed in {last:%Y-%m-%d}" if last else "not used yet",
    ]
    return f"**{literal(account.name)}** {title}  \n{literal(' · '.join(filter(None, about)))}"


def show_sessions(context: Context) -> None:
    sessions = list_sessions(context)
    st.write("Each browser in which someone is signed in. Times are in UTC.")
    if not sessions:
        st.info("Nobody is signed in.")
    with st.container(gap="xsmall"):
        for session in sessions[:MAX_LISTED]:
            offer_to_end(context, session)
    say_if_cut_short(len(sessions), "To sign out someone else, choose Change beside their account.")


def offer_to_end(context: Context, session: Session) -> None:
    times = (
        f"since {session.started_at:%Y-%m-%d %H:%M} · last used {session.seen_at:%Y-%m-%d %H:%M}"
    )
    about = literal(f"From {session.client} · {times}")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"**{literal(session.name)}**  \n{about}", width="stretch")
        if st.button("End session", key=f"end:{session.id}", type="tertiary"):
            revoke_sessions(context, session.name, session.id)
            done(f"{session.name} is signed out of that browser.")


def say_if_cut_short(count: int, advice: str) -> None:
    if count > MAX_LISTED:
        st.caption(f"These are {MAX_LISTED} of {count:,}. {advice}")


st.title("People", anchor=False)
context = current_context()
show_notice()
for fault in sign_in_faults(context):
    st.warning(literal(fault))
PARTS = {
    "accounts": show_accounts,
    "sessions": show_sessions,
    "tokens": show_tokens,
    "approvals": show_approvals,
}
with st.container(width=860):
    tab, place = Choice("tab").open_tab({name: name.capitalize() for name in PARTS})
with place, errors_shown_inline():
    PARTS[tab](context)
