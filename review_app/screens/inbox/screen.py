"""Inbox: the proposals that wait for a decision, and those that have had one."""

from collections.abc import Collection, Sequence

import streamlit as st

from curation.model.proposal import Proposal
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from curation.workspace.golden import list_proposals
from review_app.widgets.address import PAGE, Choice, show_pages
from review_app.widgets.cases.proposal_page import shorten, show_proposal_page, story_of
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import current_context, go_to, link_to, literal

PROPOSALS_A_PAGE = 15
TABS = {"decide": "For you to decide", "yours": "Yours, waiting", "decided": "Decided"}


def show_list(proposals: Sequence[Proposal], simulated: Collection[str]) -> None:
    for proposal in proposals[((PAGE.number or 1) - 1) * PROPOSALS_A_PAGE :][:PROPOSALS_A_PAGE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                title = f"{proposal.id} for {proposal.set.name}: {proposal.summary}"
                reason = shorten(proposal.latest.reason, 140)
                st.write(f"**{literal(title)}** · {literal(reason)}")
                st.caption(story_of(proposal, simulated))
            if st.button("Open", f"open:{proposal.id}"):
                go_to("inbox", proposal=proposal.id)
    show_pages(len(proposals), PROPOSALS_A_PAGE)


def show_inbox(context: Context) -> None:
    st.title("Inbox", anchor=False)
    proposals, simulated = list_proposals(context, only_open=False), simulated_names(context)
    waiting = [each for each in proposals if each.decision is None]
    mine = [each for each in waiting if each.is_by(context.actor.name)]
    theirs = [each for each in waiting if not each.is_by(context.actor.name)]
    decided = [each for each in reversed(proposals) if each.decision]
    groups = {"decide": theirs, "yours": mine, "decided": decided}
    labels = {name: f"{TABS[name]} ({len(group):,})" for name, group in groups.items()}
    first = opened_on("inbox", tab="yours" if mine and not theirs else "decide").data["tab"]
    name, tab = Choice("tab", resets=("page",)).open_tab(labels, first)
    with tab:
        show_list(groups[name], simulated)
        if not groups[name]:
            st.info("Nothing here. One person proposes a change, and another approves it.")
            link_to("propose", "Propose a case")


if "proposal" in st.query_params:
    show_proposal_page(current_context(), st.query_params["proposal"])
else:
    show_inbox(current_context())
