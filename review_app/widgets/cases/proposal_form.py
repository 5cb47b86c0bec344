"""The end of every form that writes a proposal: the set, the reason and the button."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.pii_scan import describe_findings
from curation.model.digests import digest_of
from curation.model.proposal import Proposal
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.page import errors_shown_inline, go_to, literal, progress_shown

FIRST_SET = "main"
SENT = "proposal just sent"
NEW_ID = "id of the case being written"
_LAST_SET = "last:set"
_BAR_STYLE = """<style>
[data-testid="stBottomBlockContainer"] { padding: 0.5rem 2.5rem 1rem; border-top: 1px solid #8884; }
</style>"""
_MAX_WARNINGS = 5


def ask_for_set(context: Context) -> str:
    """One of the workspace's sets, or a new one."""
    names = golden.set_names(context)
    wanted = st.query_params.get("set") or st.session_state.get(_LAST_SET)
    options = list(dict.fromkeys([*names, *filter(None, [wanted])])) or [FIRST_SET]
    chosen = st.selectbox(
        "Golden set",
        options,
        options.index(wanted) if wanted else 0,
        key="propose:set",
        accept_new_options=True,
        help="Type a name to start a new set.",
        width=240,
    )
    return chosen or FIRST_SET


def show_warnings(warnings: Sequence[str]) -> None:
    if warnings:
        more = len(warnings) - _MAX_WARNINGS
        lines = [*warnings[:_MAX_WARNINGS], *[f"And {more:,} more."] * (more > 0)]
        st.warning(literal("\n".join(lines)))


def offer_to_send(
    context: Context,
    set_name: str,
    wanted: golden.ProposalRequest,
    *,
    key: str,
    near: bool = True,
    new: bool = False,
    revising: str | None = None,
) -> None:
    """`wanted.reason` is a suggestion. Without cases the button is there, and off.

    With `new`, the person means to add a case, and is told if its id would replace another.
    """
    cases = wanted.cases
    duplicates, findings = _looked_over(context, set_name, cases, near) if cases else ([], "")
    taken = golden.taken_ids(context, set_name, [case.id for case in cases]) if new else []
    show_warnings(
        [
            *(
                f"The set has a case {each}, approved or proposed. This replaces it."
                for each in taken
            ),
            *duplicates,
        ]
    )
    count = f" {len(cases):,} cases" * (len(cases) > 1)
    # In a bar of its own, so that a long list of checks never pushes the button out of sight.
    st.html(_BAR_STYLE)
    with st.bottom, errors_shown_inline():
        fictional = bool(findings) and _ask_if_fictional(findings, key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            hint = "For whoever approves it"
            reason = st.text_input("Why", wanted.reason, key=f"{key}:why", placeholder=hint)
            evidence = st.text_input(
                "Evidence", key=f"{key}:evidence", placeholder="A ticket or link, if any", width=200
            )
            label = "Revise the proposal" if revising else f"Propose{count}"
            is_off = not cases or (bool(findings) and not fictional)
            is_sent = st.button(label, f"{key}:send", type="primary", disabled=is_off)
        if is_sent:
            final = replace(wanted, reason=reason, evidence=[evidence], fictional=fictional)
            with progress_shown() as progress:
                if revising:
                    sent(golden.revise(context, revising, final, progress=progress))
                sent(golden.propose(context, set_name, final, progress))


def _ask_if_fictional(findings: str, key: str) -> bool:
    st.error(literal(f"This looks like personal data, which a case must not hold:\n{findings}"))
    return st.checkbox("It is made up, or a test account", key=f"{key}:{digest_of(findings)}")


def sent(proposal: Proposal) -> NoReturn:
    st.session_state[SENT], st.session_state[_LAST_SET] = proposal.id, proposal.set.name
    st.session_state.pop(NEW_ID, None)
    go_to("inbox", proposal=proposal.id)


def _looked_over(
    context: Context, set_name: str, cases: Sequence[Case], near: bool
) -> tuple[list[str], str]:
    """Both are slow on many cases, so each is kept until what it depends on changes."""
    kept = st.session_state.setdefault("looked over", {})
    inputs = digest_of([set_name, [[case.id, case.input] for case in cases]])
    whole = digest_of([context.settings.redaction.digest(), [case.as_line() for case in cases]])
    if inputs not in kept or whole not in kept:
        with st.spinner("Looking for duplicates and personal data"):
            if inputs not in kept:
                kept[inputs] = [
                    *map(str, golden.duplicates_among(context, set_name, cases, near=near))
                ]
            if whole not in kept:
                kept[whole] = describe_findings(cases, golden.scan_cases(context, cases))
    st.session_state["looked over"] = {inputs: kept[inputs], whole: kept[whole]}
    return kept[inputs], kept[whole]
