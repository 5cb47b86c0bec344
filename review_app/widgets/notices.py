"""Success messages, which are shown after the screen has been rerun."""

from typing import NoReturn

import streamlit as st

from review_app.widgets.dialogs import close_dialog
from review_app.widgets.page import literal

_KEY = "notice"


def done(message: str) -> NoReturn:
    """Close any dialog and rerun the screen, whose `show_notice` shows the message as written."""
    close_dialog()
    st.session_state[_KEY] = message
    st.rerun()


def show_notice() -> None:
    # The placeholder is always there, so that later elements keep their place and a tab stays open.
    place = st.empty()
    if message := st.session_state.pop(_KEY, None):
        place.success(literal(message))
