"""Privacy: marked text, the redaction settings, and erasure."""

import streamlit as st

from curation.workspace.core import Context
from review_app.screens.privacy.erasure import offer_erasure, show_erasure_log
from review_app.screens.privacy.marks import show_marks
from review_app.screens.privacy.redaction_form import offer_settings, show_settings_in_use
from review_app.widgets.address import Choice
from review_app.widgets.jobs import show_jobs
from review_app.widgets.notices import show_notice
from review_app.widgets.page import current_context, errors_shown_inline


def show_redaction(context: Context) -> None:
    if context.actor.holds("admin"):
        offer_settings(context)
    else:
        st.info("Only an admin can change what is redacted.")
    show_settings_in_use(context)


def show_log(context: Context) -> None:
    if not context.actor.holds("admin"):
        st.caption("Only an admin can erase conversations.")
    show_erasure_log(context)


st.title("Privacy", anchor=False)
context = current_context()
show_notice()
show_jobs(context, lambda job: job.kind == "redaction")
tabs = {
    "marks": ("Marked text", show_marks),
    "redaction": ("Redaction", show_redaction),
    "erase": ("Erase", offer_erasure),
    "log": ("Erasure log", show_log),
}
if not context.actor.holds("admin"):
    del tabs["erase"]
labels = {name: label for name, (label, _) in tabs.items()}
tab, place = Choice("tab", resets=("page",)).open_tab(labels)
with place, errors_shown_inline():
    tabs[tab][1](context)
