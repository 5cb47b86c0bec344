"""The form that samples a queue from a judged one, and oversamples the judge's fails."""

import streamlit as st

from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.workspace.core import Context
from curation.workspace.jobs import NewQueueTask
from curation.workspace.review import first_queue_name
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import show_jobs, start
from review_app.widgets.page import errors_shown_inline, go_to


def offer_verdict_queue(context: Context, pool: str, judge: str, question: str, size: int) -> None:
    draft = Draft("queue by verdict", first_queue_name(context, pool), judge, question)
    jobs = show_jobs(context, lambda job: job.about.get("pool") == pool)
    number, started_in = draft.data.get("job", (None, None))
    for job in jobs:
        if job.state == "done" and job.id == number:
            draft.discard()
            # A draft that comes back has other keys, so only someone who waited here is taken on.
            if started_in == draft.control():
                go_to("review", queue=job.about["queue"])
            st.rerun()
    with st.form(draft.control("form"), border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            usual = f"{pool}-by-verdict"[-80:]
            name = st.text_input("Name of the new queue", usual, key=draft.key("name"), width=300)
            wanted = st.number_input(
                "Conversations", 2, 100_000, size, step=10, key=draft.key("size"), width=160
            )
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
                started = start(context, NewQueueTask(queue=named, plan=plan))
                draft.data["job"] = [started.id, draft.control()]
                st.rerun()
