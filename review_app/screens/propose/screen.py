"""Propose: turn a failed output, an example or a file into golden cases for someone to approve."""

import streamlit as st

from review_app.screens.propose import editors
from review_app.widgets.cases import batches
from review_app.widgets.page import current_context

WAYS = {
    "From review": batches.from_review,
    "Write one": editors.write_case,
    "From a file": batches.from_a_file,
    "Security starters": batches.from_the_starters,
}

context, asked = current_context(), st.query_params
if "item" in asked:
    st.title("Propose a golden case", anchor=False)
    editors.promote_item(context, asked["item"], asked.get("queue"))
elif "case" in asked and "proposal" in asked:
    st.title("Revise a proposed case", anchor=False)
    editors.revise_case(context, asked["proposal"], asked["case"])
elif "case" in asked and "set" in asked:
    st.title("Propose an edit", anchor=False)
    editors.edit_case(context, asked["set"], asked["case"])
else:
    st.title("Propose golden cases", anchor=False)
    for tab, show in zip(
        st.tabs(list(WAYS), key="way", on_change="rerun"), WAYS.values(), strict=True
    ):
        if tab.open:
            with tab:
                show(context)
