"""The forms for one case: promoted from a conversation, written by hand, edited or revised."""

import json
import secrets
from functools import partial
from typing import Any

import streamlit as st
from pydantic import JsonValue

from curation.errors import NotFound
from curation.golden.case import Case
from curation.golden.cases.promotion import Promotion
from curation.golden.cases.reviews import reply_indexes
from curation.model.conversation import Message
from curation.model.digests import digest_of
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from curation.workspace.review import first_queue_name
from review_app.screens.propose.agent_forms import ask_about_run, ask_about_step, asks_for_whole_run
from review_app.widgets.address import Choice
from review_app.widgets.cases.case_form import ask_for_reference, finished_case
from review_app.widgets.cases.case_view import show_input, show_output
from review_app.widgets.cases.check_form import BLANK_CHECK
from review_app.widgets.cases.editing import Editing
from review_app.widgets.cases.inputs import ask_for_value
from review_app.widgets.cases.proposal_form import ask_for_set, offer_to_send, show_warnings
from review_app.widgets.cases.proposal_page import named
from review_app.widgets.drafts import Draft
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import errors_shown_inline, literal, show_conversation

_MESSAGE = Choice("message")
_EMPTIED = "case form emptied"


def promote_item(context: Context, item: str, queue: str | None) -> None:
    drafted = partial(golden.draft_cases, context, [item], queue)
    (first,) = drafted()
    if asks_for_whole_run(first.conversation):
        _promote_run(context, first, queue)
        return
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            message = _ask_for_cut(first)
            set_name = ask_for_set(context)
        (start,) = drafted(message=message)
        shown = first.conversation.transcript_json()
        shown["messages"] = shown["messages"][: message + 1]
        marked = None if start.case.reference == start.case.observed else start.cut
        show_conversation(shown, key=f"{item}:{message}", marked=marked, height=340)
        _show_review(context, start)
    case = None
    with right, errors_shown_inline():
        begun = _checks_drafted_for([start.case.reference, None], start.case) | _text_of(first)
        about = queue and first_queue_name(context, queue)
        draft = Draft("promoted case", item, about, message, start=lambda: begun)
        _empty_if_text_changed(draft, first)
        if doubt := start.doubt_about_the_cut():
            st.info(literal(doubt))
        agent = ask_about_step(draft, start)
        reference = ask_for_reference(draft, start.case.as_json())
        (final,) = drafted(message=message, reference=reference or "", agent=agent)
        note = st.empty()
        if final.doubts:
            note.caption(literal(" ".join(final.doubts)))
        if reference and final.case.reference is None:
            note.caption("That is still the logged reply, which failed review. Correct it above.")
        # The checks are drafted again for the curator's new choices, and never for a new label.
        chosen: Any = [reference, agent.wrong_arguments]
        if draft.data["reference"] != digest_of(chosen):
            draft.data.update(_checks_drafted_for(chosen, final.case))
        fields = final.case.as_json() | {"checks": json.loads(draft.data["drafted"])}
        case = finished_case(context, draft, set_name, fields, is_new=True)
    with right:
        wanted = golden.ProposalRequest(start.reason, [case] if case else [])
        offer_to_send(context, draft, set_name, wanted, new=True)


def _promote_run(context: Context, first: Promotion, queue: str | None) -> None:
    conversation, case = first.conversation, None
    left, right = st.columns(2, gap="medium")
    with left:
        set_name = ask_for_set(context)
        marked = first.review.mark if first.review and not first.review.preferred else None
        shown, key = conversation.transcript_json(), f"{conversation.id}:run"
        show_conversation(shown, key=key, marked=marked, height=480)
        _show_review(context, first)
    with right:
        about = queue and first_queue_name(context, queue)
        draft = Draft("whole run", conversation.id, about, start=lambda: _text_of(first))
        _empty_if_text_changed(draft, first)
        with st.container(), errors_shown_inline():
            if agent := ask_about_run(draft, conversation):
                (run,) = golden.draft_cases(context, [conversation.id], queue, agent=agent)
                with st.container():
                    show_warnings(run.doubts)
                case = finished_case(context, draft, set_name, run.case.as_json(), is_new=True)
        wanted = golden.ProposalRequest(first.reason, [case] if case else [])
        offer_to_send(context, draft, set_name, wanted, new=True)


def _text_of(promotion: Promotion) -> dict[str, str]:
    return {"text": digest_of(promotion.conversation.transcript_json())}


def _empty_if_text_changed(draft: Draft, promotion: Promotion) -> None:
    """What a mark or a new redaction took out must not live on in the form or in the browser."""
    if draft.data["text"] != _text_of(promotion)["text"]:
        draft.discard()
        st.session_state[_EMPTIED] = True
        st.rerun()
    place = st.empty()
    if st.session_state.pop(_EMPTIED, False):
        place.warning(
            "This form starts afresh. The conversation was redacted differently since you began, "
            "and your draft may have quoted personal data."
        )


def _checks_drafted_for(chosen: JsonValue, case: Case) -> dict[str, Any]:
    return {"reference": digest_of(chosen), "drafted": json.dumps(case.as_json()["checks"])}


def _ask_for_cut(first: Promotion) -> int:
    conversation = first.conversation
    numbers = [index + 1 for index in first.cuts or reply_indexes(conversation)]
    marked = opened_on("cut", conversation.id, number=first.cut.message + 1).data["number"]
    number: int = _MESSAGE.among(numbers, marked)
    st.selectbox(
        "The reply to test",
        numbers,
        format_func=lambda each: f"{each}. {_gist(conversation.messages[each - 1])}",
        help="The case holds everything before it.",
        **_MESSAGE.control(number),
    )
    return number - 1


def _gist(message: Message) -> str:
    calls = ", ".join(call.function.name for call in message.tool_calls)
    return f"Calls {calls}" if calls else " ".join(message.content.split())[:60] or "(empty)"


def _show_review(context: Context, promotion: Promotion) -> None:
    review, failed = promotion.review, promotion.case.source.failed
    if review is None or not (review.labels or review.reason):
        st.caption("Nobody has reviewed this conversation yet.")
        return
    questions = [each.prompt for each in review.queue.questions if each.key in failed]
    lines = [f":red-badge[Failed] {literal(prompt)}" for prompt in questions]
    if review.preferred:
        lines.append(":blue-badge[Preferred] Reviewers chose this over the other side.")
    elif review.passed and not failed:
        lines.append(":green-badge[Passed] Its reply can serve as the good one.")
    lines += [f":gray[Flagged:] {literal(review.reason)}"] if review.reason else []
    simulated = simulated_names(context)
    for label in review.labels:
        name = named([label.reviewer], simulated)
        lines += [f":gray[{literal(name)}:] {literal(label.note)}"] if label.note else []
    st.write("  \n".join(lines))


def write_case(context: Context) -> None:
    # The id is random, because it outlives the erasure of its case and must not quote it.
    draft = Draft("written case", start=lambda: {"id": f"case-{secrets.token_hex(3)}"})
    left, right = st.columns(2, gap="medium")
    with left:
        set_name = ask_for_set(context)
        hint = "My order came 70 days ago. Can I have my money back?"
        fields = {
            "id": draft.data["id"],
            "input": ask_for_value(draft, "What the user says, or JSON", None, hint),
            "observed": ask_for_value(draft, "A bad reply that you saw (optional)", None),
            "reference": ask_for_reference(draft, {}),
            "checks": [BLANK_CHECK],
        }
    with right:
        if fields["input"] is None:
            st.info("Start with what the user says. Then add checks that any good reply passes.")
            return
        case = None
        with st.container(), errors_shown_inline():
            case = finished_case(context, draft, set_name, fields, is_new=True)
        wanted = golden.ProposalRequest("", [case] if case else [])
        offer_to_send(context, draft, set_name, wanted, new=True)


def edit_case(context: Context, set_name: str, case_id: str) -> None:
    read = partial(golden.approved_to_edit, context, set_name, case_id)
    _edit(context, set_name, Editing.of(read, "case", set_name, case_id))


def revise_case(context: Context, proposal_id: str, case_id: str) -> None:
    read = partial(golden.proposed_to_edit, context, proposal_id, case_id)
    editing = Editing.of(read, "proposal", proposal_id, case_id)
    proposal = (editing.now or editing.opened).proposal
    assert proposal is not None
    with st.container():
        if proposal.decision:
            st.warning(f"{proposal.id} is {proposal.status}, so it can no longer be revised.")
    _edit(context, proposal.set.name, editing)


def _edit(context: Context, set_name: str, editing: Editing) -> None:
    draft, opened, now = editing.draft, editing.opened, editing.now or editing.opened
    if not isinstance(first := opened.record, Case):
        raise NotFound("That is no case. A set's rules are under Golden sets.")
    st.caption(literal(f"{first.id} in {set_name}"))
    news, mine, case = st.container(), None, None
    with st.container(), errors_shown_inline():
        mine = _edited(context, draft, set_name, first)
    with news, errors_shown_inline():
        case = editing.settled(mine)
    reason = opened.proposal.latest.reason if opened.proposal else ""
    wanted = golden.ProposalRequest(reason, [case] if case else [], seen=now.seen)
    offer_to_send(context, draft, set_name, wanted, revising=now.proposal)


def _edited(context: Context, draft: Draft, set_name: str, case: Case) -> Case | None:
    fields = case.as_json()
    left, right = st.columns(2, gap="medium")
    with left:
        is_logged = isinstance(case.input, dict) and "messages" in case.input
        if is_logged and not st.toggle("Edit the input as JSON", key=draft.key("raw")):
            show_input(case, key=f"edit:{case.id}", height=340)
        else:
            fields["input"] = ask_for_value(draft, "Input", case.input)
        if case.observed is not None:
            st.write("**The logged reply**")
            show_output(case.observed)
    with right, errors_shown_inline():
        fields["reference"] = ask_for_reference(draft, fields)
        return finished_case(context, draft, set_name, fields, is_new=False)
    return None
