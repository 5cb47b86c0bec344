"""The review card, or the choice of a queue to open it on."""

import streamlit as st

from curation.errors import NotAllowed, NotFound
from curation.workspace.core import Context
from curation.workspace.review import ReviewSession, open_review_session, queues_with_work
from review_app.screens.review.card import show_card
from review_app.widgets.page import current_context, link_to, literal


def show_review(context: Context) -> None:
    if asked := st.query_params.get("queue"):
        try:
            show_card(context, open_review_session(context, asked))
        except (NotFound, NotAllowed) as error:
            show_choice(context, queues_with_work(context), problem=str(error))
        return
    desks = queues_with_work(context)
    if len(desks) == 1:
        st.query_params["queue"] = desks[0].queue
        show_card(context, desks[0])
    else:
        show_choice(context, desks)


def show_choice(context: Context, desks: list[ReviewSession], problem: str = "") -> None:
    st.title("Review")
    if problem:
        st.error(literal(problem))
    if desks:
        st.write("Choose a queue.")
    else:
        st.info("No queue has items waiting for you.")
        if context.actor.holds("curator"):
            link_to("add_logs", "Add logs and make a queue", icon=":material/upload:")
    for desk in desks:
        label = f"{desk.queue} · {desk.progress.left:,} left"
        link_to("review", label, icon=":material/arrow_forward:", queue=desk.queue)


show_review(current_context())
