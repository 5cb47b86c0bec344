"""Propose: turn a failed output, an example or a file into golden cases for someone to approve."""

import streamlit as st

from review_app.screens.propose import one_case
from review_app.screens.propose.from_file import from_a_file
from review_app.screens.propose.from_review import from_review
from review_app.widgets.address import Choice
from review_app.widgets.cases import batches
from review_app.widgets.page import current_context

WAYS = {
    "review": ("From review", from_review),
    "write": ("Write one", one_case.write_case),
    "file": ("From a file", from_a_file),
    "starters": ("Security starters", batches.from_the_starters),
}

context, asked = current_context(), st.query_params
if "item" in asked:
    st.title("Propose a golden case", anchor=False)
    one_case.promote_item(context, asked["item"], asked.get("queue"))
elif "case" in asked and "proposal" in asked:
    st.title("Revise a proposed case", anchor=False)
    one_case.revise_case(context, asked["proposal"], asked["case"])
elif "case" in asked and "set" in asked:
    st.title("Propose an edit", anchor=False)
    one_case.edit_case(context, asked["set"], asked["case"])
else:
    st.title("Propose golden cases", anchor=False)
    way, tab = Choice("tab").open_tab({name: label for name, (label, _) in WAYS.items()})
    with tab:
        WAYS[way][1](context)
