"""Privacy: marked text, the redaction settings, and erasure."""

import streamlit as st

from review_app.screens.privacy.erasure import offer_erasure, show_erasure_log
from review_app.screens.privacy.marks import show_marks
from review_app.screens.privacy.redaction_form import offer_settings, show_settings_in_use
from review_app.widgets.jobs import show_jobs
from review_app.widgets.notices import show_notice
from review_app.widgets.page import current_context, errors_shown_inline

st.title("Privacy", anchor=False)
context = current_context()
is_admin = context.actor.holds("admin")
show_notice()
show_jobs(context, lambda job: job.kind == "redaction")
marks, redaction, *erasing, log = st.tabs(
    ["Marked text", "Redaction", *["Erase"] * is_admin, "Erasure log"]
)
with marks, errors_shown_inline():
    show_marks(context)
with redaction, errors_shown_inline():
    if is_admin:
        offer_settings(context)
    else:
        st.info("Only an admin can change what is redacted.")
    show_settings_in_use(context)
if is_admin:
    with erasing[0], errors_shown_inline():
        offer_erasure(context)
with log, errors_shown_inline():
    if not is_admin:
        st.caption("Only an admin can erase conversations.")
    show_erasure_log(context)
