"""Audit: who did what, newest first."""

import streamlit as st

from curation.model.audit import KINDS, TrailFilter, TrailPage, TrailPlace
from curation.workspace import access
from curation.workspace.core import Context
from review_app.server.routes.audit import download_url
from review_app.widgets.address import Choice, ask_for_days
from review_app.widgets.page import current_context
from review_app.widgets.plain_table import show_table

PAGE_SIZE = 25
PERSON, KIND = Choice("person"), Choice("kind")


def ask_for_filter(context: Context) -> TrailFilter:
    people = access.people_in_trail(context)
    person, kind = PERSON.among(people, None), KIND.among(KINDS, None)
    who, what, when = st.columns(3, gap="xsmall", vertical_alignment="bottom")
    who.selectbox("Who", people, None, placeholder="Anyone", **PERSON.control(person))
    titles = access.KIND_TITLES.__getitem__
    what.selectbox("What", KINDS, None, titles, placeholder="Anything", **KIND.control(kind))
    days = ask_for_days(when)
    return TrailFilter.checked({"person": person, "kind": kind} | days, where="The filter")


def show_trail(context: Context, wanted: TrailFilter) -> None:
    starts: list[TrailPlace | None] = st.session_state.setdefault(_starts_key(wanted), [None])
    page = access.trail_page(context, wanted, before=starts[-1], size=PAGE_SIZE)
    if not page.entries and len(starts) == 1:
        unfiltered = "Nothing has been done yet. Whatever people do will be listed here."
        st.info(unfiltered if wanted == TrailFilter() else "Nothing matches. Try fewer filters.")
        return
    show_paging(page, starts, wanted)
    rows = map(access.in_columns, page.entries)
    show_table("Audit trail", (dict(zip(access.COLUMN_TITLES, row, strict=True)) for row in rows))
    st.caption(
        "A name marked 'Only typed' was not verified: it came from a command, or from the app "
        "without sign-in. The trail never holds conversation text, notes or answers."
    )


def show_paging(page: TrailPage, starts: list[TrailPlace | None], wanted: TrailFilter) -> None:
    """Show the page and download buttons. Counting the pages would read the whole trail."""
    with st.container(horizontal=True, vertical_alignment="center"):
        turns = {"Newer": starts[:-1], "Older": [*starts, page.older] if page.older else []}
        for label, after in turns.items():
            st.button(
                label,
                disabled=not after,
                on_click=st.session_state.update,
                args=({_starts_key(wanted): after},),
            )
        st.caption(f"Page {len(starts):,}, newest first.", width="stretch")
        for suffix in ("csv", "jsonl"):
            url = download_url(wanted, suffix)
            st.link_button(f"Download {suffix.upper()}", url, icon=":material/download:")


def _starts_key(wanted: TrailFilter) -> str:
    """The session key of the list of places at which the pages so far began."""
    return f"audit:{wanted.model_dump_json()}"


st.title("Audit", anchor=False)
context = current_context()
show_trail(context, ask_for_filter(context))
