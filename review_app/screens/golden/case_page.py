"""One approved case, its history, and the proposals that can start from it."""

import streamlit as st

from curation.errors import Conflict
from curation.golden.case import Case
from curation.golden.cases.variants import setting_from, templated
from curation.model.proposal import Status
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from review_app.widgets.address import Choice
from review_app.widgets.cases.batches import offer_batch
from review_app.widgets.cases.case_view import STATUS_BADGES, show_case, show_field_changes
from review_app.widgets.cases.proposal_form import sent
from review_app.widgets.cases.proposal_page import story_of
from review_app.widgets.choices import choose
from review_app.widgets.drafts import Draft
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import errors_shown_inline, go_to, link_to, literal

_STATUS_CHANGES: dict[Status, tuple[str, str]] = {
    "quarantined": ("Quarantine", "It stays in releases with what it expects, and is not counted."),
    "retired": ("Retire", "It leaves later releases. Its history stays."),
    "active": ("Restore", "It counts again."),
}
_NEXT_STATUSES: dict[Status, tuple[Status, ...]] = {
    "active": ("quarantined", "retired"),
    "quarantined": ("retired", "active"),
    "retired": ("active",),
}
_METHODS = {
    "typos": "Typos",
    "case": "Other letter case",
    "punctuation": "Other punctuation",
    "small-talk": "Small talk",
}


def show_case_page(context: Context, set_name: str, case_id: str) -> None:
    link_to("golden", f"All cases of {set_name}", icon=":material/arrow_back:", set=set_name)
    steps = golden.case_history(context, set_name, case_id)
    latest = steps[-1].revision
    case = golden.case_in(latest) if latest.line else None
    with st.container(horizontal=True, vertical_alignment="center"):
        badge = STATUS_BADGES[case.status if case else "erased"]
        st.header(f"{literal(case_id)} {badge}", anchor=False, width="stretch")
        if case:
            _offer_changes(context, set_name, case)
    if case is None:
        _show_history(context, steps)
        return
    labels = {name: name.capitalize() for name in ("case", "history", "variants")}
    part, tab = Choice("tab").open_tab(labels)
    with tab, errors_shown_inline():
        if part == "case":
            show_case(context, set_name, case, key=case_id)
        elif part == "history":
            _show_history(context, steps)
        else:
            _offer_variants(context, set_name, case)


def _offer_changes(context: Context, set_name: str, case: Case) -> None:
    if st.button("Edit", icon=":material/edit:"):
        go_to("propose", set=set_name, case=case.id)
    # A form stays, with its text, when a colleague changes the status meanwhile.
    first = opened_on("case", set_name, case.id, status=case.status).data["status"]
    for status in dict.fromkeys([*_NEXT_STATUSES[first], *_NEXT_STATUSES[case.status]]):
        with st.popover(_STATUS_CHANGES[status][0]), errors_shown_inline():
            _offer_status(context, set_name, case, status)


def _offer_status(context: Context, set_name: str, case: Case, status: Status) -> None:
    verb, effect = _STATUS_CHANGES[status]
    draft = Draft("status", set_name, case.id, status)
    with st.form(draft.control("form"), border=False):
        st.caption(effect)
        reason = st.text_input(f"Why {verb.lower()} it", key=draft.key("why"), width=360)
        if not st.form_submit_button(f"Propose to {verb.lower()} it"):
            return
    if status not in _NEXT_STATUSES[case.status]:
        raise Conflict(f"Nothing was proposed, because the case is {case.status} by now.")
    why = golden.ProposalRequest(reason)
    sent(draft, golden.propose_status(context, set_name, [case.id], status, why))


def _show_history(context: Context, steps: list[golden.HistoryStep]) -> None:
    simulated = simulated_names(context)
    for step in reversed(steps):
        revision, proposal = step.revision, step.proposal
        with st.container(border=True, gap="xsmall"):
            title = f"{revision.number}. {revision.action.capitalize()}"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**{literal(title)}** · {literal(proposal.latest.reason)}", width="stretch"
                )
                link_to("inbox", f"Proposal {proposal.id}", proposal=proposal.id)
            st.caption(story_of(proposal, simulated))
            if revision.erased_at:
                st.info(
                    literal(f"Erased by {revision.erased_by} on {revision.erased_at:%Y-%m-%d}.")
                )
            elif step.fields and revision.action != "add":
                show_field_changes(step.fields)


def _offer_variants(context: Context, set_name: str, case: Case) -> None:
    draft, cases, reason = Draft("variants", set_name, case.id), list[Case](), ""
    given = case.input if isinstance(case.input, dict) else {}
    fields = [name for name, value in given.items() if not isinstance(value, dict | list)]
    ways = ("The same in other words", "Other values in one field")
    way = st.radio("Vary it by", ways, key=draft.key("way"), horizontal=True) if fields else ways[0]
    with st.container(), errors_shown_inline():
        if way == ways[1]:
            cases = _templated(draft, case, fields)
        else:
            reason = "The same request in other words should get the same answer."
            cases = _reworded(context, draft, set_name, case)
    offer_batch(context, draft.part(way), set_name, golden.ProposalRequest(reason, cases))


def _reworded(context: Context, draft: Draft, set_name: str, case: Case) -> list[Case]:
    every = list(_METHODS)
    with st.container(horizontal=True):
        methods = st.multiselect(
            "Kinds", every, every, _METHODS.__getitem__, draft.key("kinds"), wrap=True
        )
        count = st.number_input("Of each", 1, 20, 1, key=draft.key("count"), width=130)
    plan = golden.VariantPlan(methods, count)
    return golden.draft_variants(context, set_name, plan, [case.id]).cases if methods else []


def _templated(draft: Draft, case: Case, fields: list[str]) -> list[Case]:
    with st.container(horizontal=True):
        field = choose(draft, "Field", fields, width=200)
        hint = "59\n60\n61"
        typed = st.text_area("Values, one on each line", key=draft.key("values"), placeholder=hint)
    values = list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))
    with st.container(horizontal=True):
        expected = [
            st.text_input(
                f"With {literal(value)}, expect",
                key=draft.key("with", value),
                placeholder="decision=deny, or: same",
                width=240,
            )
            for value in values
        ]
    if not all(expected):
        return []
    return templated(case, field.value, [*map(setting_from, values, expected)])
