"""One proposal: what it changes, what was said about it, and the decision."""

from collections.abc import Collection

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.changes import parsed
from curation.golden.cases.variants import last_said
from curation.model.people import shown_name
from curation.model.proposal import RULES_ID, Proposal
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
from review_app.widgets.address import PAGE, show_pages
from review_app.widgets.cases.case_view import show_case, show_field_changes
from review_app.widgets.cases.proposal_form import SENT
from review_app.widgets.cases.trial_table import show_trials
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import errors_shown_inline, link_to, literal, progress_shown

_CHANGES_A_PAGE = 20
_MAX_UNFOLDED = 3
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
    skipped = ((PAGE.number or 1) - 1) * _CHANGES_A_PAGE
    shown = show_proposal(context, proposal_id, offset=skipped, limit=_CHANGES_A_PAGE)
    proposal, simulated = shown.proposal, simulated_names(context)
    # Whatever is done here applies to the revision that was read, however the page is redrawn.
    read = opened_on(proposal.id, revision=proposal.latest.number, is_open=not proposal.decision)
    heading = st.container(horizontal=True, vertical_alignment="center")
    title = f"{proposal.id} for {proposal.set.name}: {proposal.summary}"
    heading.header(literal(title), anchor=False, width="stretch")
    revised = f" · revision {proposal.latest.number}" * (proposal.latest.number > 1)
    st.caption(story_of(proposal, simulated) + revised)
    show_notice()
    with st.container():
        if read.data["is_open"]:
            with heading:
                _offer_closing(context, proposal, read)
                is_approved = _ask_to_approve(context, shown, read)
            if is_approved:
                _approve(context, proposal, read)
            _show_if_revised(proposal, read, simulated)
        _show_standing(context, shown)
    evidence = [f":gray[Evidence:] {literal(each)}" for each in proposal.latest.evidence]
    st.write("  \n".join([f":gray[Why:] {literal(proposal.latest.reason)}", *evidence]))
    with st.container():
        # A few changes lie open, each with its own trial.
        if proposal.decision is None and shown.total > _MAX_UNFOLDED:
            active = (each.change for each in shown.changes if each.change.status == "active")
            written = (parsed(change.case_id, change.line) for change in active)
            show_trials(context, proposal.set.name, [c for c in written if isinstance(c, Case)])
    with st.container():
        for each in shown.changes:
            _show_change(context, shown, read, each)
        show_pages(shown.total, _CHANGES_A_PAGE)
    _show_comments(context, shown, read, simulated)


def _offer_closing(context: Context, proposal: Proposal, read: Draft) -> None:
    is_mine = proposal.is_by(context.actor.name)
    verb, close = ("Withdraw", golden.withdraw) if is_mine else ("Reject", golden.reject)
    with st.popover(verb), errors_shown_inline():
        draft = Draft("closing", proposal.id)
        with st.form(draft.control("form"), border=False):
            label = "Why (optional)" if is_mine else "Why"
            reason = st.text_input(label, key=draft.key("why"), width=360)
            is_sent = st.form_submit_button(f"{verb} it", key=draft.control("close"))
        if is_sent:
            closed = close(context, proposal.id, reason, shown=read.data["revision"])
            draft.discard()
            read.discard()
            done(f"{proposal.id} is {closed.status}.")


def _ask_to_approve(context: Context, shown: ShownProposal, read: Draft) -> bool:
    is_mine = shown.proposal.is_by(context.actor.name)
    if is_mine and not context.settings.golden.self_approval:
        return False
    label = "Approve it myself" if is_mine else "Approve"
    is_off = bool(shown.stale or shown.proposal.decision)
    return st.button(label, read.control("approve"), type="primary", disabled=is_off)


def _approve(context: Context, proposal: Proposal, read: Draft) -> None:
    with errors_shown_inline(), progress_shown() as progress:
        golden.approve(context, proposal.id, revision=read.data["revision"], progress=progress)
        read.discard()
        done(f"{proposal.id} is approved.")


def _show_if_revised(proposal: Proposal, read: Draft, simulated: Collection[str]) -> None:
    latest = proposal.latest
    if proposal.decision or latest.number == read.data["revision"]:
        return
    by = f" by {named([latest.author], simulated)}" if latest.author else ""
    st.warning(literal(f"This was revised{by} while you had it open. Read it again to decide it."))
    if st.button(f"I have read revision {latest.number}", read.control("read", latest.number)):
        read.discard()
        st.rerun()


def _show_standing(context: Context, shown: ShownProposal) -> None:
    proposal, decision = shown.proposal, shown.proposal.decision
    just_sent = st.session_state.pop(SENT, None) == proposal.id
    if decision and decision.outcome == "approved":
        label = f"Open {proposal.set.name} to release it"
        link_to("golden", label, icon=":material/verified:", set=proposal.set.name)
    elif decision and decision.reason:
        st.info(literal(f"It was {decision.outcome}: {decision.reason}"))
    elif shown.stale == [RULES_ID]:
        st.warning("This is stale: the set's rules changed after it was written. Propose it again.")
    elif shown.stale:
        st.warning(
            f"This is stale: {len(shown.stale):,} of its cases changed after it was written. "
            "Edit each one to carry its changes over, or take it out."
        )
    elif decision is None and proposal.is_by(context.actor.name):
        alone = context.settings.golden.self_approval
        waiting = "It waits for approval." if alone else "It waits for someone else to approve it."
        (st.success if just_sent else st.info)("Proposed. " * just_sent + waiting)


def _show_change(context: Context, shown: ShownProposal, read: Draft, each: ShownChange) -> None:
    change, proposal = each.change, shown.proposal
    case = parsed(change.case_id, change.line)
    name = "The set's rules"
    if isinstance(case, Case):
        name = f"**{literal(case.id)}** · {literal(shorten(last_said(case), 90))}"
    label = f"{_ACTION_BADGES[change.action]} {name}" + " :red-badge[Stale]" * each.stale
    key = f"change:{proposal.id}:{change.case_id}"
    fold = st.expander(label, shown.total <= _MAX_UNFOLDED, key=key, on_change="rerun")
    if not fold.open:
        return
    with fold:
        if change.action not in ("add", "confirm") or not isinstance(case, Case):
            show_field_changes(each.fields)
        if isinstance(case, Case):
            show_case(context, proposal.set.name, case, key=key)
        if proposal.decision is None:
            _offer_revision(context, shown, read, change.case_id)


def _offer_revision(context: Context, shown: ShownProposal, read: Draft, case_id: str) -> None:
    proposal = shown.proposal
    with st.container(horizontal=True, vertical_alignment="center"), errors_shown_inline():
        if case_id:
            link_to("propose", "Edit", icon=":material/edit:", proposal=proposal.id, case=case_id)
        if shown.total > 1 and st.button("Take it out", f"drop:{case_id}", type="tertiary"):
            revise(
                context,
                proposal.id,
                ProposalRequest(""),
                drop=[case_id],
                shown=read.data["revision"],
            )
            read.discard()
            if len(shown.changes) == 1:
                PAGE.choose(None)
            done("It is out of the proposal.")
        if not proposal.is_by(context.actor.name):
            st.caption("Whoever changes a proposal becomes its author, and cannot approve it.")


def _show_comments(
    context: Context, shown: ShownProposal, read: Draft, simulated: Collection[str]
) -> None:
    proposal = shown.proposal
    with st.container():
        for each in shown.comments:
            earlier = f", on revision {each.revision}" * (each.revision != proposal.latest.number)
            who = f"{named([each.by], simulated)}, {each.at:%Y-%m-%d}{earlier}:"
            st.write(f":gray[{literal(who)}] {literal(each.text)}")
    if not read.data["is_open"]:
        return
    draft = Draft("comment", proposal.id)
    with st.form(draft.control("form"), border=False), errors_shown_inline():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            hint = "A question or a suggestion"
            text = st.text_input("Comment", key=draft.key("text"), placeholder=hint)
            is_sent = st.form_submit_button("Add the comment")
        if is_sent:
            golden.comment(context, proposal.id, text, shown=read.data["revision"])
            draft.discard()
            st.rerun()
