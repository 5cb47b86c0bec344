"""Asks for a cut-off job's files again, since an upload is never written to disk."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace.core import Context
from curation.workspace.jobs import list_jobs, resume_job
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import QUICK_SECONDS
from review_app.widgets.page import errors_shown_inline, link_to, literal
from review_app.widgets.uploads import uploaded_files


def offer_resuming(context: Context, number: str | None) -> bool:
    """Show the form, and return True, if this is a job of this person's that waits for files."""
    job = (
        next((job for job in list_jobs(context) if str(job.id) == number), None) if number else None
    )
    if job is None or job.state != "cut_off" or job.upload is None:
        return False
    draft = Draft("resume a job", job.id, private=True)
    st.header(literal(f"Resume: {job.title}"), anchor=False)
    st.write(
        f"It was reading {counted(job.upload.files, 'file')} of {job.upload.size:,} bytes in all. "
        "An upload is never written to disk, so choose the same again. The other settings are kept."
    )
    files = uploaded_files(draft, "The same log files", several=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        resumes = st.button("Resume", draft.control("resume"), type="primary")
        link_to("add_logs", "Add other logs instead")
    if resumes:
        with errors_shown_inline():
            resume_job(context, job.id, files or (), wait=QUICK_SECONDS)
            draft.discard()
            del st.query_params["resume"]
            st.rerun()
    return True
