"""Propose: turn a failed output, an example or a file into golden cases for someone to approve."""

import secrets
from typing import Any

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.promotion import Promotion
from curation.golden.cases.reviews import reply_indexes
from curation.model.conversation import Message
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from curation.workspace.review import category_names
from review_app.widgets.cases import batches
from review_app.widgets.cases.case_form import (
    ask_for_details,
    ask_for_reference,
    ask_for_value,
    with_checks,
    with_placeholders_filled,
)
from review_app.widgets.cases.case_view import show_input, show_output
from review_app.widgets.cases.check_form import BLANK_CHECK
from review_app.widgets.cases.proposal_form import NEW_ID, ask_for_set, offer_to_send
from review_app.widgets.cases.proposal_page import named
from review_app.widgets.page import current_context, errors_shown_inline, literal, show_conversation


def promote_item(context: Context, item: str, queue: str | None) -> None:
    (first,) = golden.draft_cases(context, [item], queue)
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            message = _ask_for_cut(first)
            set_name = ask_for_set(context)
        (draft,) = golden.draft_cases(context, [item], queue, message=message)
        shown = first.conversation.transcript_json()
        shown["messages"] = shown["messages"][: message + 1]
        marked = None if draft.case.reference == draft.case.observed else draft.cut
        show_conversation(shown, key=f"{item}:{message}", marked=marked, height=340)
        _show_review(context, draft)
    key = f"promote:{item}:{message}"
    with right, errors_shown_inline():
        if doubt := draft.doubt_about_the_cut():
            st.info(literal(doubt))
        reference = ask_for_reference(draft.case.as_json(), key=key) or ""
        (final,) = golden.draft_cases(context, [item], queue, message=message, reference=reference)
        if reference and final.case.reference is None:
            st.caption("That is still the logged reply, which failed review. Correct it above.")
        why = golden.ProposalRequest(draft.reason)
        _finish(context, set_name, final.case.as_json(), why, key=key)


def _ask_for_cut(draft: Promotion) -> int:
    messages, replies = draft.conversation.messages, reply_indexes(draft.conversation)
    return st.selectbox(
        "The reply to test",
        replies,
        replies.index(draft.cut.message),
        lambda index: f"{index + 1}. {_gist(messages[index])}",
        key=f"cut:{draft.conversation.id}",
        help="The case holds everything before it.",
    )


def _gist(message: Message) -> str:
    calls = ", ".join(call.function.name for call in message.tool_calls)
    return f"Calls {calls}" if calls else " ".join(message.content.split())[:60] or "(empty)"


def _show_review(context: Context, draft: Promotion) -> None:
    review, failed = draft.review, draft.case.source.failed
    if review is None or not (review.labels or review.reason):
        st.caption("Nobody has reviewed this conversation yet.")
        return
    questions = [each.prompt for each in review.queue.questions if each.key in failed]
    lines = [f":red-badge[Failed] {literal(prompt)}" for prompt in questions]
    if review.passed and not failed:
        lines.append(":green-badge[Passed] Its reply can serve as the good one.")
    lines += [f":gray[Flagged:] {literal(review.reason)}"] if review.reason else []
    simulated = simulated_names(context)
    for label in review.labels:
        name = named([label.reviewer], simulated)
        lines += [f":gray[{literal(name)}:] {literal(label.note)}"] if label.note else []
    st.write("  \n".join(lines))


def write_case(context: Context) -> None:
    left, right = st.columns(2, gap="medium")
    with left, errors_shown_inline():
        set_name = ask_for_set(context)
        hint = "My order came 70 days ago. Can I have my money back?"
        given = ask_for_value(
            "What the user says, or JSON", None, key="write:input", placeholder=hint
        )
        observed = ask_for_value("A bad reply that you saw (optional)", None, key="write:observed")
        reference = ask_for_reference({}, key="write")
    with right, errors_shown_inline():
        if given is None:
            st.info("Start with what the user says. Then add checks that any good reply passes.")
            return
        fields = {
            # The id is random, because it outlives the erasure of its case and must not quote it.
            "id": st.session_state.setdefault(NEW_ID, f"case-{secrets.token_hex(3)}"),
            "input": given,
            "observed": observed,
            "reference": reference,
            "checks": [BLANK_CHECK],
        }
        _finish(context, set_name, fields, golden.ProposalRequest(""), key="write")


def edit_case(context: Context, set_name: str, case_id: str) -> None:
    (case,) = golden.approved_cases(context, set_name, [case_id])
    seen = golden.cases_in_force(context, set_name, [case_id])
    key = f"edit:{set_name}:{case_id}:{seen[case_id].number}"
    _edit(context, set_name, case, golden.ProposalRequest("", seen=seen), key=key)


def revise_case(context: Context, proposal_id: str, case_id: str) -> None:
    proposal, case = golden.proposed_case(context, proposal_id, case_id)
    key = f"revise:{proposal.id}:{proposal.latest.number}:{case_id}"
    why = golden.ProposalRequest(proposal.latest.reason)
    _edit(context, proposal.set.name, case, why, key=key, revising=proposal.id)


def _edit(
    context: Context,
    set_name: str,
    case: Case,
    why: golden.ProposalRequest,
    *,
    key: str,
    revising: str | None = None,
) -> None:
    st.caption(literal(f"{case.id} in {set_name}"))
    fields = case.as_json()
    left, right = st.columns(2, gap="medium")
    with errors_shown_inline():
        with left:
            is_logged = isinstance(case.input, dict) and "messages" in case.input
            if is_logged and not st.toggle("Edit the input as JSON", key=f"{key}:raw"):
                show_input(case, key=key, height=340)
            else:
                fields["input"] = ask_for_value("Input", case.input, key=f"{key}:input")
            if case.observed is not None:
                st.write("**The logged reply**")
                show_output(case.observed)
        with right, errors_shown_inline():
            fields["reference"] = ask_for_reference(fields, key=key)
            _finish(context, set_name, fields, why, key=key, revising=revising, fixed_id=True)


def _finish(
    context: Context,
    set_name: str,
    fields: dict[str, Any],
    why: golden.ProposalRequest,
    *,
    key: str,
    revising: str | None = None,
    fixed_id: bool = False,
) -> None:
    case = with_checks(context, set_name, fields, key=key)
    with st.expander("Id, tags, risk and test values", type="compact"):
        details = ask_for_details(fields, category_names(context), key=key, fixed_id=fixed_id)
        case = case and with_placeholders_filled(case.changed(**details), key=key)
    wanted = golden.ProposalRequest(why.reason, [case] if case else [], seen=why.seen)
    offer_to_send(context, set_name, wanted, key=key, revising=revising, new=not fixed_id)


WAYS = {
    "From review": batches.from_review,
    "Write one": write_case,
    "From a file": batches.from_a_file,
    "Security starters": batches.from_the_starters,
}

context, asked = current_context(), st.query_params
if "item" in asked:
    st.title("Propose a golden case", anchor=False)
    promote_item(context, asked["item"], asked.get("queue"))
elif "case" in asked and "proposal" in asked:
    st.title("Revise a proposed case", anchor=False)
    revise_case(context, asked["proposal"], asked["case"])
elif "case" in asked and "set" in asked:
    st.title("Propose an edit", anchor=False)
    edit_case(context, asked["set"], asked["case"])
else:
    st.title("Propose golden cases", anchor=False)
    for tab, show in zip(
        st.tabs(list(WAYS), key="way", on_change="rerun"), WAYS.values(), strict=True
    ):
        if tab.open:
            with tab:
                show(context)
