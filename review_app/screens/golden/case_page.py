"""One approved case, its history, and the proposals that can start from it."""

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.variants import setting_from, templated
from curation.model.proposal import Status
from curation.workspace import golden
from curation.workspace.access import simulated_names
from curation.workspace.core import Context
from review_app.widgets.cases.batches import offer_batch
from review_app.widgets.cases.case_view import STATUS_BADGES, show_case, show_field_changes
from review_app.widgets.cases.proposal_form import sent
from review_app.widgets.cases.proposal_page import story_of
from review_app.widgets.page import errors_shown_inline, go_to, link_to, literal

_STATUS_CHANGES: dict[Status, tuple[str, str]] = {
    "quarantined": ("Quarantine", "It stays in releases with what it expects, and is not counted."),
    "retired": ("Retire", "It leaves later releases. Its history stays."),
    "active": ("Restore", "It counts again."),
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
    itself, history, variants = st.tabs(
        ["Case", "History", "Variants"], key="part", on_change="rerun"
    )
    with itself:
        show_case(context, set_name, case, key=case_id)
    with history:
        _show_history(context, steps)
    if variants.open:
        with variants, errors_shown_inline():
            _offer_variants(context, set_name, case)


def _offer_changes(context: Context, set_name: str, case: Case) -> None:
    if st.button("Edit", icon=":material/edit:"):
        go_to("propose", set=set_name, case=case.id)
    for status, (verb, effect) in _STATUS_CHANGES.items():
        if status == case.status or (status, case.status) == ("quarantined", "retired"):
            continue
        with st.popover(verb), st.form(f"to {status}", border=False), errors_shown_inline():
            st.caption(effect)
            reason = st.text_input(f"Why {verb.lower()} it", width=360)
            if st.form_submit_button(f"Propose to {verb.lower()} it"):
                why = golden.ProposalRequest(reason)
                sent(golden.propose_status(context, set_name, [case.id], status, why))


def _show_history(context: Context, steps: list[golden.HistoryStep]) -> None:
    simulated = simulated_names(context)
    for step in reversed(steps):
        revision, proposal = step.revision, step.proposal
        with st.container(border=True, gap="xsmall"):
            title = f"{revision.number}. {revision.action.capitalize()}"
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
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
    given = case.input if isinstance(case.input, dict) else {}
    fields = [name for name, value in given.items() if not isinstance(value, dict | list)]
    ways = ("The same in other words", "Other values in one field")
    if fields and st.radio("Vary it by", ways, horizontal=True) == ways[1]:
        cases, reason = _templated(case, fields), ""
    else:
        with st.container(horizontal=True):
            methods = st.multiselect("Kinds", list(_METHODS), list(_METHODS), _METHODS.__getitem__)
            count = st.number_input("Of each", 1, 20, 1, width=130)
        plan = golden.VariantPlan(methods, count)
        cases = golden.draft_variants(context, set_name, plan, [case.id]).cases if methods else []
        reason = "The same request in other words should get the same answer."
    if cases:
        offer_batch(context, set_name, cases, reason, key="variants")


def _templated(case: Case, fields: list[str]) -> list[Case]:
    with st.container(horizontal=True):
        field = st.selectbox("Field", fields, width=200)
        typed = st.text_input("Values, with commas", placeholder="59, 60, 61")
    values = list(dict.fromkeys(filter(None, map(str.strip, typed.split(",")))))
    with st.container(horizontal=True):
        expected = [
            st.text_input(
                f"With {literal(value)}, expect",
                key=f"with:{value}",
                placeholder="decision=deny, or: same",
            )
            for value in values
        ]
    return templated(case, field, [*map(setting_from, values, expected)]) if all(expected) else []
