"""Renaming, archiving and deleting a queue."""

import streamlit as st

from curation.workspace import queues
from curation.workspace.core import Context
from curation.workspace.review import first_queue_name
from review_app.widgets.dialogs import dialog
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, literal


def show_upkeep(context: Context, queue: queues.QueueSummary) -> None:
    with errors_shown_inline():
        _offer_renaming(context, queue)
    if not queue.archived:
        st.write(
            "Archiving takes the queue out of the lists and stops its review. Its labels still "
            "count, and you can bring it back."
        )
        if st.button("Archive the queue", icon=":material/archive:"):
            queues.archive_queue(context, queue.name)
            done("Archived. It is listed under Archived, on Queues.")
    _offer_deleting(context, queue)


def _offer_renaming(context: Context, queue: queues.QueueSummary) -> None:
    draft = Draft("queue name", first_queue_name(context, queue.name))
    with st.form(draft.control("form"), border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("New name", queue.name, key=draft.key("name"), width=360)
            renames = st.form_submit_button("Rename")
        earlier = f" Earlier names: {', '.join(queue.former_names)}." * bool(queue.former_names)
        st.caption(literal(f"Links and scripts that use an earlier name go on working.{earlier}"))
    if renames:
        renamed = queues.rename_queue(context, queue.name, name)
        draft.discard()
        st.query_params["manage"] = renamed.name
        done(f"The queue is now called '{renamed.name}'.")


def _offer_deleting(context: Context, queue: queues.QueueSummary) -> None:
    def confirm(draft: Draft) -> None:
        st.write(
            f"**{literal(queue.name)}** and its sample are deleted for good. Its conversations "
            "and their verdicts stay stored."
        )
        if st.button("Delete it", draft.control("delete"), type="primary"):
            deleted = queues.delete_queue(context, queue.name)
            del st.query_params["manage"]
            done(f"Deleted '{deleted}'.")

    why_not = queues.why_undeletable(context, queue.name)
    st.write(literal(why_not or "The queue has no labels, so it can also be deleted."))
    opens = st.button("Delete the queue", icon=":material/delete:", disabled=bool(why_not))
    dialog("Delete this queue?", first_queue_name(context, queue.name), opens=opens, show=confirm)
