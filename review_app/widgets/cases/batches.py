"""Proposing many cases at once: the starters, or those that a file or a queue gives."""

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.variants import last_said
from curation.model.json_line import text_of
from curation.model.plurals import counted
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.cases.proposal_form import ask_for_set, offer_to_send
from review_app.widgets.cases.proposal_page import shorten
from review_app.widgets.cases.trial_table import show_trials
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal
from review_app.widgets.plain_table import show_table

_MAX_LISTED = 1000


def case_row(case: Case, *, with_reference: bool = False) -> dict[str, object]:
    return {
        "Id": case.id,
        "Asks": shorten(last_said(case), 160),
        **({"Expected": shorten(text_of(case.reference or ""), 160)} if with_reference else {}),
        "Any good reply": shorten("; ".join(each.describe() for each in case.all_checks()), 160),
        "Tags": ", ".join(case.tags),
    }


def offer_batch(
    context: Context,
    draft: Draft,
    set_name: str,
    wanted: golden.ProposalRequest,
    *,
    near: bool = False,
    replaces: bool = False,
) -> None:
    """Unless the batch `replaces`, it leaves the set's cases alone, which may have been edited."""
    taken = set(golden.taken_ids(context, set_name, [case.id for case in wanted.cases]))
    cases = [case for case in wanted.cases if replaces or case.id not in taken]
    with st.container():
        if taken:
            fate = "Replaced by this" if replaces else "Left alone"
            had = f"{counted(len(taken), 'case')} that {set_name} has already, approved or proposed"
            (st.warning if replaces else st.info)(literal(f"{fate}: {had}."))
        listed = cases[:_MAX_LISTED]
        expects = replaces and any(case.reference is not None for case in listed)
        show_table("The cases to propose", (case_row(c, with_reference=expects) for c in listed))
        if len(cases) > _MAX_LISTED:
            st.caption(f"The first {_MAX_LISTED:,} of {len(cases):,} cases.")
        show_trials(context, set_name, cases)
    offer_to_send(context, draft, set_name, golden.ProposalRequest(wanted.reason, cases), near=near)


def from_the_starters(context: Context) -> None:
    draft, set_name = Draft("starter cases"), ask_for_set(context)
    st.caption("Prompt injections, in the user's words and hidden in documents and tool results.")
    reason = "Guard against direct and indirect prompt injection."
    offer_batch(context, draft, set_name, golden.ProposalRequest(reason, golden.starter_cases()))
