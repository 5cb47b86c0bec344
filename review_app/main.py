"""What runs for every page: the navigation, then the screen that was asked for."""

import streamlit as st

from review_app.current_user import storage_owner
from review_app.widgets.custom_components import ASSETS
from review_app.widgets.frame import show_frame
from review_app.widgets.page import current_context, errors_shown_inline
from review_app.widgets.page_memory import remembered


def main() -> None:
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=208)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg")
    with errors_shown_inline():
        context = current_context()
        page = show_frame(context)
        with remembered(storage_owner(context)):
            page.run()
