"""Inbox: the proposals that wait for a decision, and those that have had one."""

from collections.abc import Collection, Sequence

import streamlit as st

from curation.model.proposal import Proposal
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from curation.workspace.golden import list_proposals
from review_app.widgets.cases.proposal_page import shorten, show_proposal_page, story_of
from review_app.widgets.page import current_context, go_to, link_to, literal
from review_app.widgets.pagination import Pages

PROPOSALS_A_PAGE = 15


def show_list(proposals: Sequence[Proposal], simulated: Collection[str], *, key: str) -> None:
    pages = Pages(key, PROPOSALS_A_PAGE)
    for proposal in proposals[pages.skipped :][: pages.size]:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                title = f"{proposal.id} for {proposal.set.name}: {proposal.summary}"
                reason = shorten(proposal.latest.reason, 140)
                st.write(f"**{literal(title)}** · {literal(reason)}")
                st.caption(story_of(proposal, simulated))
            if st.button("Open", f"open:{proposal.id}"):
                go_to("inbox", proposal=proposal.id)
    pages.show(len(proposals))


def show_inbox(context: Context) -> None:
    st.title("Inbox", anchor=False)
    proposals, simulated = list_proposals(context, only_open=False), simulated_names(context)
    waiting = [each for each in proposals if each.decision is None]
    mine = [each for each in waiting if each.is_by(context.actor.name)]
    theirs = [each for each in waiting if not each.is_by(context.actor.name)]
    decided = [each for each in reversed(proposals) if each.decision]
    groups = {"For you to decide": theirs, "Yours, waiting": mine, "Decided": decided}
    labels = [f"{name} ({len(group):,})" for name, group in groups.items()]
    tabs = st.tabs(labels, default=labels[bool(mine) and not theirs])
    for tab, (name, group) in zip(tabs, groups.items(), strict=True):
        with tab:
            show_list(group, simulated, key=f"page:{name}:{len(group)}")
            if not group:
                st.info("Nothing here. One person proposes a change, and another approves it.")
                link_to("propose", "Propose a case")


if "proposal" in st.query_params:
    show_proposal_page(current_context(), st.query_params["proposal"])
else:
    show_inbox(current_context())
