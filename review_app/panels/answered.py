"""Conversations listed with what reviewers said about them, a page at a time."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from curation.model.calibration import AnsweredConversation, ReviewerAnswer
from review_app.page import link_to, literal

A_PAGE = 10
NO_LONGER_BLIND = "Labels that you give to these conversations afterwards do not count as blind."


def marked(name: str, simulated: tuple[str, ...]) -> str:
    return f"{name} (simulated)" if name in simulated else name


def show_answered(
    conversation: AnsweredConversation,
    simulated: tuple[str, ...],
    *,
    heading: str = "",
    verdict: ReviewerAnswer | None = None,
) -> DeltaGenerator:
    """Returns the place beside it, for further buttons."""
    said = [*conversation.answers, *filter(None, [verdict])]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            st.text(conversation.opening or conversation.conversation_id)
            names = [literal(marked(each.reviewer, simulated)) for each in said]
            answers = [
                f"{who}: **{literal(x.answer)}**" for who, x in zip(names, said, strict=True)
            ]
            st.write(" · ".join(filter(None, [literal(heading), *answers])))
            for each in said:
                if each.note:
                    # On one line, a right-to-left name would turn the note's $40/$25 round.
                    st.caption(literal(f"{each.reviewer}:\n{each.note}"))
        actions = st.container(horizontal=True, vertical_alignment="center", width="content")
    with actions:
        link_to(
            "conversations", "Read it", icon=":material/forum:", id=conversation.conversation_id
        )
    return actions


def skipped_before(key: str) -> int:
    return (int(st.session_state.get(key, 1)) - 1) * A_PAGE


def show_pages(total: int, key: str) -> None:
    if total > A_PAGE or skipped_before(key):
        st.pagination(max(-(-total // A_PAGE), st.session_state.get(key, 1)), key=key)
