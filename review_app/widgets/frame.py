"""What stands around every screen: the menu, the links to its neighbours, and who is acting."""

import streamlit as st

from curation.model.people import LONGEST_NAME
from curation.workspace.core import Context
from review_app.navigation import Screen, pages_for, place_of
from review_app.server.cookies import name_cookie
from review_app.widgets.custom_components import component
from review_app.widgets.page import remember_choice

_CUT_OFF = "The connection was lost, so your last click may not have arrived. Your text is kept."


def show_frame(context: Context) -> st.Page:
    """Draw the frame, and return the page that was asked for."""
    pages = pages_for(context.actor)
    page = st.navigation(list(pages.values()), expanded=True)
    screen = next(each for each in pages if pages[each] is page)
    neighbours = place_of(screen).screens_for(context.actor)
    st.set_page_config(page_title=screen.title)
    with st.sidebar:
        _show_who(context, neighbours[0].path if screen in neighbours[1:] else None)
    queue = st.query_params.get("queue") if screen.of_a_queue else None
    if queue:
        remember_choice("queue", queue)
    if len(neighbours) > 1:
        _show_links({each: pages[each] for each in neighbours}, queue)
    return page


def _show_links(pages: dict[Screen, st.Page], queue: str | None) -> None:
    with st.container(horizontal=True, gap="xxsmall", key="gs-screens"):
        for screen, page in pages.items():
            carried = {"queue": queue} if queue and screen.of_a_queue else None
            st.page_link(page, label=screen.title, icon="", query_params=carried)


def _show_who(context: Context, place: str | None) -> None:
    """`place` is the menu's entry to mark. Streamlit marks one only while its own page is open."""
    data = context.actor.model_dump(include={"name", "role", "signed_in"})
    typing = {"cookie": name_cookie(context), "longest": LONGEST_NAME}
    who = component("who.js", "who.css")
    state = who(
        key="who", data=data | typing | {"place": place}, on_reconnected_change=lambda: None
    )
    if state.get("reconnected") == "cut off":
        st.toast(_CUT_OFF, icon=":material/wifi_off:", duration="long")
