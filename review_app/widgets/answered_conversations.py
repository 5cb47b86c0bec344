"""Conversations listed with what reviewers said about them, a page at a time."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from curation.agreement.calibration.reports import AnsweredConversation, ReviewerAnswer
from curation.model.people import shown_name
from review_app.widgets.page import link_to, literal

A_PAGE = 10
NO_LONGER_BLIND = "Labels that you give to these conversations afterwards do not count as blind."


def show_answered(
    conversation: AnsweredConversation,
    simulated: tuple[str, ...],
    *,
    heading: str = "",
    verdict: ReviewerAnswer | None = None,
) -> DeltaGenerator:
    """Show one conversation with its answers. Return the container for further buttons."""
    said = [*conversation.answers, *filter(None, [verdict])]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.text(conversation.opening or conversation.conversation_id)
            names = [literal(shown_name(x.reviewer, x.reviewer in simulated)) for x in said]
            answers = [
                f"{who}: **{literal(x.answer)}**" for who, x in zip(names, said, strict=True)
            ]
            st.write(" · ".join(filter(None, [literal(heading), *answers])))
            for each in said:
                if each.note:
                    # The note has its own line, because a right-to-left name would reorder it.
                    st.caption(literal(f"{each.reviewer}:\n{each.note}"))
        actions = st.container(horizontal=True, vertical_alignment="center", width="content")
    with actions:
        link_to("conversations", "Read it", id=conversation.conversation_id)
    return actions
