"""Shows which worksheets and fields of some logs were left out."""

from collections.abc import Sequence

import streamlit as st


def show_left_out(title: str, lines: Sequence[str]) -> None:
    with st.expander(title, expanded=True, icon=":material/warning:"):
        st.code("\n".join(lines), language=None, wrap_lines=True)
        st.caption(
            "This text is in neither a conversation nor its metadata. To keep a conversation's "
            "field, write it in Further fields to keep, under How to read these files."
        )
