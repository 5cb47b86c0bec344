"""One proposal: what it changes, what was said about it, and the decision."""

from collections.abc import Collection

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.changes import parsed
from curation.golden.cases.variants import last_said
from curation.model.people import shown_name
from curation.model.proposal import Proposal
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from curation.workspace.golden import (
    ProposalRequest,
    ShownChange,
    ShownProposal,
    revise,
    show_proposal,
)
from review_app.widgets.cases.case_view import show_case, show_field_changes
from review_app.widgets.cases.proposal_form import SENT
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import errors_shown_inline, link_to, literal, progress_shown
from review_app.widgets.pagination import Pages

_CHANGES_A_PAGE = 20
_APPROVING = "approving"
_ACTION_BADGES = {
    "add": ":green-badge[Add]",
    "edit": ":blue-badge[Edit]",
    "quarantine": ":orange-badge[Quarantine]",
    "restore": ":green-badge[Restore]",
    "retire": ":gray-badge[Retire]",
    "confirm": ":gray-badge[Unchanged]",
    "rules": ":blue-badge[Edit]",
}


def shorten(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[:length]}…"


def named(people: Collection[str], simulated: Collection[str]) -> str:
    return ", ".join(shown_name(name, name in simulated) for name in people)


def story_of(proposal: Proposal, simulated: Collection[str]) -> str:
    """Markdown: who asked, and who decided what."""
    asked = f"Proposed by {named(proposal.authors, simulated)} on {proposal.latest.at:%Y-%m-%d}"
    if (decision := proposal.decision) is None:
        return literal(asked)
    by = named([decision.by], simulated)
    story = literal(f"{asked} · {decision.outcome} by {by} on {decision.at:%Y-%m-%d}")
    return story + " :orange-badge[Self-approved]" * decision.self_approved


def show_proposal_page(context: Context, proposal_id: str) -> None:
    link_to("inbox", "All proposals", icon=":material/arrow_back:")
    pages = Pages(f"page:{proposal_id}", _CHANGES_A_PAGE)
    shown = show_proposal(context, proposal_id, offset=pages.skipped, limit=pages.size)
    proposal, simulated = shown.proposal, simulated_names(context)
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"{proposal.id} for {proposal.set.name}: {proposal.summary}"
        st.header(literal(title), anchor=False, width="stretch")
        if proposal.decision is None:
            _offer_decision(context, shown)
    revised = f" · revision {proposal.latest.number}" * (proposal.latest.number > 1)
    st.caption(story_of(proposal, simulated) + revised)
    show_notice()
    with st.container():
        _approve_if_asked(context)
        _show_standing(context, shown)
    evidence = [f":gray[Evidence:] {literal(each)}" for each in proposal.latest.evidence]
    st.write("  \n".join([f":gray[Why:] {literal(proposal.latest.reason)}", *evidence]))
    for each in shown.changes:
        _show_change(context, shown, each)
    pages.show(shown.total)
    _show_comments(context, shown, simulated)


def _offer_decision(context: Context, shown: ShownProposal) -> None:
    proposal = shown.proposal
    is_mine = proposal.is_by(context.actor.name)
    verb = "Withdraw" if is_mine else "Reject"
    with st.popover(verb), st.form("close", border=False), errors_shown_inline():
        reason = st.text_input("Why (optional)" if is_mine else "Why", width=360)
        if st.form_submit_button(f"{verb} it"):
            closed = (golden.withdraw if is_mine else golden.reject)(context, proposal.id, reason)
            done(f"{proposal.id} is {closed.status}.")
    if not is_mine or context.settings.golden.self_approval:
        # The click carries the revision that was on screen, whatever is stored by then.
        st.button(
            "Approve it myself" if is_mine else "Approve",
            "approve",
            type="primary",
            disabled=bool(shown.stale),
            on_click=st.session_state.update,
            args=({_APPROVING: (proposal.id, proposal.latest.number)},),
        )


def _approve_if_asked(context: Context) -> None:
    if asked := st.session_state.pop(_APPROVING, None):
        with errors_shown_inline(), progress_shown() as progress:
            golden.approve(context, asked[0], revision=asked[1], progress=progress)
            done(f"{asked[0]} is approved.")


def _show_standing(context: Context, shown: ShownProposal) -> None:
    proposal, decision = shown.proposal, shown.proposal.decision
    just_sent = st.session_state.pop(SENT, None) == proposal.id
    if decision and decision.outcome == "approved":
        label = f"Open {proposal.set.name} to release it"
        link_to("golden", label, icon=":material/verified:", set=proposal.set.name)
    elif decision and decision.reason:
        st.info(literal(f"It was {decision.outcome}: {decision.reason}"))
    elif shown.stale:
        st.warning(
            f"This is stale: {len(shown.stale):,} of its cases changed after it was written. "
            "Edit them or take them out, or propose it again."
        )
    elif decision is None and proposal.is_by(context.actor.name):
        alone = context.settings.golden.self_approval
        waiting = "It waits for approval." if alone else "It waits for someone else to approve it."
        (st.success if just_sent else st.info)("Proposed. " * just_sent + waiting)


def _show_change(context: Context, shown: ShownProposal, each: ShownChange) -> None:
    change, proposal = each.change, shown.proposal
    case = parsed(change.case_id, change.line)
    name = "The set's rules"
    if isinstance(case, Case):
        name = f"**{literal(case.id)}** · {literal(shorten(last_said(case), 90))}"
    label = f"{_ACTION_BADGES[change.action]} {name}" + " :red-badge[Stale]" * each.stale
    key = f"change:{proposal.id}:{proposal.latest.number}:{change.case_id}"
    fold = st.expander(label, shown.total <= 3, key=key, on_change="rerun")
    if not fold.open:
        return
    with fold:
        if change.action not in ("add", "confirm") or not isinstance(case, Case):
            show_field_changes(each.fields)
        if isinstance(case, Case):
            show_case(context, proposal.set.name, case, key=key)
        if proposal.decision is None:
            _offer_revision(context, shown, change.case_id)


def _offer_revision(context: Context, shown: ShownProposal, case_id: str) -> None:
    proposal = shown.proposal
    with st.container(horizontal=True, vertical_alignment="center"), errors_shown_inline():
        if case_id:
            link_to("propose", "Edit", icon=":material/edit:", proposal=proposal.id, case=case_id)
        if shown.total > 1 and st.button("Take it out", f"drop:{case_id}", type="tertiary"):
            revise(context, proposal.id, ProposalRequest(""), drop=[case_id])
            st.session_state.pop(f"page:{proposal.id}", None)
            done("It is out of the proposal.")
        if not proposal.is_by(context.actor.name):
            st.caption("Whoever changes a proposal becomes its author, and cannot approve it.")


def _show_comments(context: Context, shown: ShownProposal, simulated: Collection[str]) -> None:
    proposal = shown.proposal
    for each in shown.comments:
        earlier = f", on revision {each.revision}" * (each.revision != proposal.latest.number)
        who = f"{named([each.by], simulated)}, {each.at:%Y-%m-%d}{earlier}:"
        st.write(f":gray[{literal(who)}] {literal(each.text)}")
    if proposal.decision is None:
        with st.form("comment", border=False, clear_on_submit=True), errors_shown_inline():
            with st.container(horizontal=True, vertical_alignment="bottom"):
                text = st.text_input("Comment", placeholder="A question or a suggestion")
                is_sent = st.form_submit_button("Add the comment")
            if is_sent:
                golden.comment(context, proposal.id, text)
                st.rerun()
