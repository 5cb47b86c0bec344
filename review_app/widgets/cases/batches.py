"""Proposing many cases at once: from review, from a file, or the starters."""

from collections.abc import Sequence

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.fictional_values import filled
from curation.golden.cases.files import read_cases
from curation.golden.cases.promotion import doubts_about
from curation.golden.cases.variants import last_said
from curation.logs.files.locations import InputFile
from curation.workspace import golden
from curation.workspace.core import Context
from curation.workspace.review import queue_names
from review_app.widgets.cases.proposal_form import ask_for_set, offer_to_send, show_warnings
from review_app.widgets.encoding_choice import pick_encoding
from review_app.widgets.page import link_to

_MAX_LISTED = 1000
_TEMPLATE = (
    "id,input,reference,contains,not_contains,tags,risk\r\n"
    'late-refund,"It came 70 days ago. Can I have a refund?",'
    '"I am sorry, refunds end after 60 days.",60 days,approved,policy:late,high\r\n'
)


def case_rows(cases: Sequence[Case]) -> list[dict[str, str]]:
    return [
        {
            "Id": case.id,
            "Asks": " ".join(last_said(case).split())[:200],
            "Any good reply": "; ".join(check.describe() for check in case.all_checks())[:200],
            "Tags": ", ".join(case.tags),
        }
        for case in cases
    ]


def offer_batch(
    context: Context,
    set_name: str,
    cases: Sequence[Case],
    reason: str,
    *,
    key: str,
    near: bool = False,
) -> None:
    rows = case_rows(cases[:_MAX_LISTED])
    st.dataframe(rows, alt="The cases to propose")
    if len(cases) > len(rows):
        st.caption(f"The first {len(rows):,} of {len(cases):,} cases.")
    show_warnings(golden.trial_warnings(context, set_name, cases))
    offer_to_send(context, set_name, golden.ProposalRequest(reason, cases), key=key, near=near)


def from_review(context: Context) -> None:
    if not (names := queue_names(context)):
        st.info("Failed and flagged conversations appear here once a queue has been reviewed.")
        return
    asked = st.query_params.get("queue")
    queue = st.selectbox(
        "Queue",
        names,
        names.index(asked) if asked in names else None,
        width=360,
        placeholder="Choose a queue",
    )
    if queue is None:
        st.caption(
            "You will see which of its conversations failed, so your later labels on those "
            "do not count as blind."
        )
        return
    found = sorted(golden.candidates_in(context, queue), key=lambda each: each.has_case)
    if not found:
        st.info("Nothing in this queue has failed review so far.")
        return
    rows = [
        {
            "The user began": each.opening,
            "Flagged for": each.flagged_for,
            "Failed": ", ".join(each.failed),
            "Categories": ", ".join(each.categories),
            "Has a case": "Yes" * each.has_case,
        }
        for each in found
    ]
    st.caption("Tick one to make a case of it, or several to propose their drafts together.")
    picked = st.dataframe(
        rows,
        column_order=[name for name in rows[0] if any(row[name] for row in rows)],
        column_config={"The user began": st.column_config.TextColumn(width="large")},
        on_select="rerun",
        selection_mode="multi-row",
        key=f"candidates:{queue}:{len(rows)}:{sum(each.has_case for each in found)}",
        alt="The conversations that failed review",
    ).selection.rows
    _offer_picked(context, queue, [found[row].conversation_id for row in picked])


def _offer_picked(context: Context, queue: str, ids: list[str]) -> None:
    if len(ids) == 1:
        link_to(
            "propose", "Make a case of it", icon=":material/add_notes:", queue=queue, item=ids[0]
        )
    elif ids:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            set_name = ask_for_set(context)
            fill = st.toggle("Fill placeholders with fictional values")
        drafts = golden.draft_cases(context, ids, queue)
        show_warnings(doubts_about(drafts))
        cases = [draft.case for draft in drafts]
        cases = [*map(filled, cases)] if fill else cases
        all_failed = all(case.source.failed for case in cases)
        reason = "These failed review." if all_failed else "These were flagged."
        offer_batch(context, set_name, cases, reason, key="picked", near=True)


def from_a_file(context: Context) -> None:
    with st.container(horizontal=True):
        set_name, encoding = ask_for_set(context), pick_encoding()
    upload = st.file_uploader("Cases, as a spreadsheet, CSV, JSON or JSONL")
    if upload is None:
        st.caption("A case whose id is already in the set replaces it.")
        st.download_button(
            "A spreadsheet to start from", _TEMPLATE, "cases.csv", icon=":material/download:"
        )
        return
    chosen = upload.file_id, encoding
    if (kept := st.session_state.get("uploaded cases")) is None or kept[0] != chosen:
        kept = chosen, read_cases(InputFile.in_memory(upload.name, upload.getvalue()), encoding)
        st.session_state["uploaded cases"] = kept
    offer_batch(context, set_name, kept[1], "", key="file")


def from_the_starters(context: Context) -> None:
    set_name = ask_for_set(context)
    st.caption("Prompt injections, in the user's words and hidden in documents and tool results.")
    reason = "Guard against direct and indirect prompt injection."
    offer_batch(context, set_name, golden.starter_cases(), reason, key="starters")
