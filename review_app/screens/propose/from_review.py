"""Choosing among failed conversations or preferred replies, to propose cases from them."""

from collections.abc import Sequence
from secrets import token_hex

import streamlit as st

from curation.golden.cases.fictional_values import filled
from curation.golden.cases.promotion import doubts_about
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.workspace import golden
from curation.workspace.core import Context
from curation.workspace.review import first_queue_name, queue_names
from review_app.widgets.address import PAGE, Choice, show_pages
from review_app.widgets.cases.batches import offer_batch
from review_app.widgets.cases.proposal_form import ask_for_set, show_warnings
from review_app.widgets.cases.proposal_page import shorten
from review_app.widgets.drafts import Draft
from review_app.widgets.page import link_to, literal, queue_in_address

_A_PAGE = 15
_QUEUE = Choice("queue", resets=("page",))


def from_review(context: Context) -> None:
    if not (names := queue_names(context)):
        st.info("Failed and flagged conversations appear here once a queue has been reviewed.")
        return
    asked = queue_in_address(context)
    queue = asked if asked in names else None
    with st.container(horizontal=True):
        hint = "Choose a queue"
        st.selectbox("Queue", names, None, width=360, placeholder=hint, **_QUEUE.control(queue))
        set_name = ask_for_set(context)
    if queue is None:
        if asked:
            st.warning(literal(f"There is no queue named '{asked}'."))
        st.caption(
            "You will see which of its conversations failed, so your later labels on those "
            "do not count as blind."
        )
        return
    found = sorted(golden.candidates_in(context, queue), key=lambda each: each.has_case)
    if not found:
        st.info("Nothing in this queue has failed review so far, or has a preferred reply.")
        return
    about = first_queue_name(context, queue)
    draft = Draft("cases from review", about, start=lambda: {"ticked": [], "round": ""})
    if found[0].preferred:
        st.caption("These comparisons have a preferred reply, which becomes the case's good one.")
    ticked = _ask_which(draft, found)
    if len(ticked) == 1:
        address = {"queue": queue, "item": ticked[0].conversation_id, "set": set_name}
        link_to("propose", "Make a case of it", icon=":material/add_notes:", **address)
    elif ticked:
        _offer_drafts(context, draft, set_name, queue, ticked)


def _ask_which(draft: Draft, found: Sequence[golden.Candidate]) -> list[golden.Candidate]:
    """A tick belongs to its conversation, wherever that moves in the list."""

    def tick_only(ids: list[str]) -> None:
        draft.data.update(ticked=ids, round=token_hex(6))

    ticked = dict.fromkeys(draft.data["ticked"], True)
    without = [each.conversation_id for each in found if not each.has_case]
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Tick all {len(without):,} without a case"
        st.button(label, draft.control("all"), on_click=tick_only, args=(without,))
        st.button("Clear", draft.control("none"), on_click=tick_only, args=([],), type="tertiary")
        st.caption("Tick one to make a case of it, or several to propose their drafts together.")
    with st.container(gap="xsmall"):
        for each in found[((PAGE.number or 1) - 1) * _A_PAGE :][:_A_PAGE]:
            item = each.conversation_id
            key = draft.control("tick", draft.data["round"], item)
            ticked[item] = st.checkbox(_described(each), item in ticked, key, wrap=True)
    with st.container():
        show_pages(len(found), _A_PAGE)
    draft.data["ticked"] = [item for item, is_ticked in ticked.items() if is_ticked]
    return [each for each in found if ticked.get(each.conversation_id)]


def _described(candidate: golden.Candidate) -> str:
    facts = {
        "Flagged for": shorten(candidate.flagged_for, 120),
        "Failed": ", ".join(candidate.failed),
        "Categories": ", ".join(candidate.categories),
    }
    why = " · ".join(f"{name}: {text}" for name, text in facts.items() if text)
    opening = literal(shorten(candidate.opening, 120)) or "(No words from the user)"
    return f"{opening} :gray[{literal(why)}]" + " :blue-badge[Has a case]" * candidate.has_case


def _offer_drafts(
    context: Context, draft: Draft, set_name: str, queue: str, ticked: Sequence[golden.Candidate]
) -> None:
    fill = st.toggle("Fill placeholders with fictional values", key=draft.key("fill"))
    key = name_key(set_name)
    ids = [each.conversation_id for each in ticked if key not in map(name_key, each.in_sets)]
    drafts = golden.draft_cases(context, ids, queue)
    with st.container():
        if had := len(ticked) - len(ids):
            st.info(literal(f"Left out: {counted(had, 'conversation')} with a case in {set_name}."))
        show_warnings(doubts_about(drafts))
    cases = [filled(each.case) if fill else each.case for each in drafts]
    all_failed = all(case.source.failed for case in cases)
    reason = "These failed review." if all_failed else "These were flagged."
    if ticked[0].preferred:
        reason = f"Reviewers preferred these replies to others in '{queue}'."
    offer_batch(context, draft, set_name, golden.ProposalRequest(reason, cases), near=True)
