"""Saying that something was done, on the screen that is drawn afresh after it."""

from typing import NoReturn

import streamlit as st

from review_app.widgets.page import literal

_KEY = "notice"


def done(message: str) -> NoReturn:
    """The message is shown as written, by the next run's `show_notice`."""
    st.session_state[_KEY] = message
    st.rerun()


def show_notice() -> None:
    # Always one element, so that what follows keeps its place, and a tab stays open.
    place = st.empty()
    if message := st.session_state.pop(_KEY, None):
        place.success(literal(message))
