"""Proposing many cases at once: from a file, the starters, or whatever else drafts them."""

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.files import read_cases
from curation.golden.cases.variants import last_said
from curation.logs.files.locations import InputFile
from curation.model.plurals import counted
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.cases.proposal_form import ask_for_set, offer_to_send
from review_app.widgets.cases.proposal_page import shorten
from review_app.widgets.cases.trial_table import show_trials
from review_app.widgets.drafts import Draft
from review_app.widgets.encoding_choice import pick_encoding
from review_app.widgets.page import errors_shown_inline, literal
from review_app.widgets.plain_table import show_table
from review_app.widgets.uploads import uploaded_files

_MAX_LISTED = 1000
_TEMPLATE = (
    "id,input,reference,contains,not_contains,tags,risk\r\n"
    'late-refund,"It came 70 days ago. Can I have a refund?",'
    '"I am sorry, refunds end after 60 days.",60 days,approved,policy:late,high\r\n'
)


def case_row(case: Case) -> dict[str, object]:
    return {
        "Id": case.id,
        "Asks": shorten(last_said(case), 160),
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
        show_table("The cases to propose", map(case_row, cases[:_MAX_LISTED]))
        if len(cases) > _MAX_LISTED:
            st.caption(f"The first {_MAX_LISTED:,} of {len(cases):,} cases.")
        show_trials(context, set_name, cases)
    offer_to_send(context, draft, set_name, golden.ProposalRequest(wanted.reason, cases), near=near)


def from_a_file(context: Context) -> None:
    draft, cases = Draft("cases from a file"), list[Case]()
    with st.container(horizontal=True):
        set_name, encoding = ask_for_set(context), pick_encoding(draft.key("encoding"))
    files = uploaded_files(draft, "Cases, as a spreadsheet, CSV, JSON or JSONL")
    with st.container(), errors_shown_inline():
        if files:
            cases = _cases_in(files[0], encoding)
        else:
            st.caption("A case whose id is already in the set replaces it.")
            st.download_button(
                "A spreadsheet to start from", _TEMPLATE, "cases.csv", icon=":material/download:"
            )
    offer_batch(context, draft, set_name, golden.ProposalRequest("", cases), replaces=True)


def _cases_in(file: InputFile, encoding: str | None) -> list[Case]:
    """A large file is slow to read, so its cases are kept until another is chosen."""
    if (kept := st.session_state.get("uploaded cases")) is None or kept[0] != (file, encoding):
        kept = st.session_state["uploaded cases"] = (file, encoding), read_cases(file, encoding)
    return list(kept[1])


def from_the_starters(context: Context) -> None:
    draft, set_name = Draft("starter cases"), ask_for_set(context)
    st.caption("Prompt injections, in the user's words and hidden in documents and tool results.")
    reason = "Guard against direct and indirect prompt injection."
    offer_batch(context, draft, set_name, golden.ProposalRequest(reason, golden.starter_cases()))
