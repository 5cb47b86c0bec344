"""A case's criteria in the app: asking the grader, their standing, and a model's suggestions."""

import streamlit as st

from curation.checks.base import Check
from curation.checks.kinds.criterion import WHY_ADVISORY, Criterion
from curation.golden.case import Case, is_same_output
from curation.golden.cases.trial import Trial
from curation.model.digests import digest_of
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.cases.rows import Rows
from review_app.widgets.page import errors_shown_inline, literal, progress_shown

_ASKED_UNBIDDEN = "cases that the grader was asked about"


def graded_trial(
    context: Context, set_name: str, case: Case, *, key: str, at_once: bool = False
) -> Trial:
    """Try a case, and offer to ask the grader what it has not answered.

    `at_once` asks without a click, but only once, since a grader that is down is slow to say so.
    """
    (trial,) = golden.try_cases(context, set_name, [case])
    with st.container():
        if not trial.awaits_grader:
            return trial
        asked, name = st.session_state.setdefault(_ASKED_UNBIDDEN, set()), digest_of(case.as_line())
        offer = st.empty()
        if offer.button("Ask the grader", key, icon=":material/rule:") or (
            at_once and name not in asked
        ):
            with progress_shown() as progress:
                (trial,) = golden.try_cases(context, set_name, [case], progress, ask_grader=True)
            asked.add(name)
            if trial.grader_problem:
                st.warning(literal(f"The grader did not answer. {trial.grader_problem}"))
            else:
                offer.empty()
    return trial


def with_standing(badges: str, check: Check, trial: Trial) -> str:
    """A check's result badges, as Markdown. A criterion's also say whether it counts."""
    if not isinstance(check, Criterion):
        return badges
    standing = trial.standings[check.value]
    if standing == "proven":
        return f":green-badge[:material/check: Counts in the gate] {badges}"
    advisory = f":orange-badge[Advisory] :small[because {WHY_ADVISORY[standing]}.]"
    return f"{advisory} {badges}" if standing == "fails_reference" else advisory


def offer_suggestions(context: Context, set_name: str, case: Case, rows: Rows) -> None:
    """Suggestions are kept in the draft, so that none is paid for twice."""
    draft, is_failure = rows.draft, not is_same_output(case.observed, case.reference)
    if case.observed is None or not is_failure or not golden.suggester(context, set_name):
        return
    with st.container(gap="xsmall"), errors_shown_inline():
        if st.button("Suggest criteria", draft.control("suggest"), icon=":material/lightbulb:"):
            with st.spinner("Asking the model"):
                draft.data["suggested"] = golden.suggest_criteria(context, set_name, case)
        have = {each.value for each in case.criteria()}
        for sentence in (each for each in draft.data.get("suggested", ()) if each not in have):
            st.button(
                literal(sentence),
                draft.control("take", sentence),
                "Add this criterion",
                on_click=rows.add,
                args=({"type": "criterion", "value": sentence},),
                type="tertiary",
                icon=":material/add:",
            )
