"""Conversations with what reviewers said about them: in a list, or read one after another."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from curation.agreement.calibration.reports import AnsweredConversation, ReviewerAnswer, Turn
from curation.model.people import shown_name
from curation.workspace.conversations import open_conversation
from curation.workspace.core import Context
from review_app.widgets.address import Choice
from review_app.widgets.page import link_to, literal, show_conversation
from review_app.widgets.side_titles import side_titles

A_PAGE = 10
NO_LONGER_BLIND = "Labels that you give to these conversations afterwards do not count as blind."
NOT_AMONG_THEM = (
    "That conversation is not among these now. Its answers may have changed, or it is assigned "
    "to you for review."
)
ITEM = Choice("item")


def show_answered(
    conversation: AnsweredConversation,
    simulated: tuple[str, ...],
    *,
    heading: str = "",
    verdict: ReviewerAnswer | None = None,
) -> DeltaGenerator:
    """Show one conversation with its answers. Return the container for further buttons."""
    said, own_id = [*conversation.answers, *filter(None, [verdict])], conversation.conversation_id
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.text(conversation.opening or own_id)
            names = [literal(shown_name(x.reviewer, x.reviewer in simulated)) for x in said]
            answers = [
                f"{who}: **{literal(x.answer)}**" for who, x in zip(names, said, strict=True)
            ]
            st.write(" · ".join(filter(None, [literal(heading), *answers])))
            for each in said:
                if each.note:
                    # The note has its own line, because a right-to-left name would reorder it.
                    seen = f", who had {each.shown_left} on the left" if each.shown_left else ""
                    st.caption(literal(f"{each.reviewer}{seen}:\n{each.note}"))
        actions = st.container(horizontal=True, vertical_alignment="center", width="content")
    with actions:
        if own_id == ITEM.asked:
            link_to("conversations", "Open in Conversations", id=own_id)
        else:
            st.button("Read it", key=f"read:{own_id}", on_click=ITEM.choose, args=(own_id,))
    return actions


def show_turn(context: Context, turn: Turn) -> DeltaGenerator:
    """Show the whole conversation under Previous and Next. Return the place for its answers."""
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, to in (("Previous", turn.previous), ("Next", turn.next)):
            st.button(label, key=f"turn:{label}", disabled=not to, on_click=ITEM.choose, args=(to,))
        st.markdown(f"**{turn.number:,} of {turn.total:,}**", width="content")
        st.button("Close", key="turn:close", type="tertiary", on_click=ITEM.choose, args=(None,))
    place = st.container()
    conversation = open_conversation(context, turn.conversation_id).conversation
    shown, titles = conversation.transcript_json(), side_titles(conversation.metadata)
    show_conversation(shown, key=f"turn:{conversation.id}", side_titles=titles)
    return place
