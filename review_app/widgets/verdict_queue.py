"""The form that samples a queue from a judged one, and oversamples the judge's fails."""

import streamlit as st

from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.workspace.core import Context
from curation.workspace.queues import create_queue
from review_app.widgets.page import errors_shown_inline, go_to


def offer_verdict_queue(context: Context, pool: str, judge: str, question: str, size: int) -> None:
    with st.form(f"by-verdict:{pool}:{judge}:{question}:{size}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the new queue", f"{pool}-by-verdict"[-80:], width=300)
            wanted = st.number_input("Conversations", 2, 100_000, size, step=10, width=160)
            asked = st.form_submit_button("Make the queue", type="primary")
        if asked:
            with errors_shown_inline():
                plan = SamplePlan(
                    size=Size.parse(wanted),
                    strategy="by-verdict",
                    pool=pool,
                    judge=judge,
                    question=question,
                )
                named = QueuePlan.checked({"name": name.strip()}, where="The new queue")
                go_to("review", queue=create_queue(context, named, plan).queue)
