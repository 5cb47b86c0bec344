"""Home: what waits for this person."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace.queues import list_queues
from review_app.widgets.page import current_context, link_to

st.title("Home", anchor=False)
context = current_context()
queues = list_queues(context)
for queue in queues:
    if queue.left_for_me:
        label = f"Review {counted(queue.left_for_me, 'item')} in {queue.name}"
        link_to("review", label, queue=queue.name)
if queues:
    link_to("queues", "All queues")
elif context.actor.holds("curator"):
    link_to("add_logs", "Add logs and make a queue")
else:
    st.info("There is nothing for you to review yet. Ask whoever leads the review for a queue.")
