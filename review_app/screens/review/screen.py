"""The review card, or the choice of a queue to open it on."""

import streamlit as st

from curation.errors import NotAllowed, NotFound
from curation.model.label import LONGEST_CRITERION, LONGEST_NOTE, LONGEST_SPAN_NOTE, MAX_SPAN_NOTES
from curation.workspace import review
from curation.workspace.core import Context
from review_app.current_user import storage_owner
from review_app.widgets.conversation import CONVERSATION_STYLES
from review_app.widgets.custom_components import component
from review_app.widgets.page import current_context, link_to, literal


def show_review(context: Context) -> None:
    if asked := st.query_params.get("queue"):
        try:
            show_card(context, review.open_review_session(context, asked))
        except (NotFound, NotAllowed) as error:
            show_choice(context, review.queues_with_work(context), problem=str(error))
        return
    sessions = review.queues_with_work(context)
    if len(sessions) == 1:
        st.query_params["queue"] = sessions[0].queue
        show_card(context, sessions[0])
    else:
        show_choice(context, sessions)


def show_choice(context: Context, sessions: list[review.ReviewSession], problem: str = "") -> None:
    st.title("Review")
    if problem:
        st.error(literal(problem))
    if sessions:
        st.write("Choose a queue.")
    else:
        st.info("No queue has items waiting for you.")
        if context.actor.holds("curator"):
            link_to("add_logs", "Add logs and make a queue")
    for session in sessions:
        label = f"{session.queue} · {session.progress.left:,} left"
        link_to("review", label, icon=":material/arrow_forward:", queue=session.queue)


def show_card(context: Context, session: review.ReviewSession) -> None:
    """Mount the review card. It then fetches items and saves labels over REST."""
    data = {
        "owner": storage_owner(context),
        "facts": session.model_dump(mode="json"),
        "limits": {
            "note": LONGEST_NOTE,
            "criterion": LONGEST_CRITERION,
            "spanNote": LONGEST_SPAN_NOTE,
            "spanNotes": MAX_SPAN_NOTES,
            "category": review.LONGEST_CATEGORY_NAME,
        },
    }
    styles = (f"card/{name}.css" for name in ("offline", "layout", "form", "dialogs"))
    component("card/card.js", *CONVERSATION_STYLES, *styles)(key="card", data=data)


show_review(current_context())
