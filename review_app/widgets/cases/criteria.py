"""A case's criteria in the app: asking the grader, their standing, and a model's suggestions."""

from collections.abc import Sequence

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


def graded_trials(
    context: Context, set_name: str, cases: Sequence[Case], *, key: str, at_once: bool = False
) -> list[Trial]:
    """Try cases, and offer to ask the grader what it has not answered.

    `at_once` asks without a click, but only once, since a grader that is down is slow to say so.
    """
    trials = golden.try_cases(context, set_name, cases)
    with st.container():
        if not any(trial.awaits_grader for trial in trials):
            return trials
        asked, offer = st.session_state.setdefault(_ASKED_UNBIDDEN, set()), st.empty()
        name = digest_of([case.as_line() for case in cases])
        is_due = at_once and name not in asked
        if offer.button("Ask the grader", key, icon=":material/rule:") or is_due:
            with progress_shown() as progress:
                trials = golden.try_cases(context, set_name, cases, progress, ask_grader=True)
            asked.add(name)
            if problem := next((each.grader_problem for each in trials if each.grader_problem), ""):
                st.warning(literal(f"The grader left questions unanswered. {problem}"))
            else:
                offer.empty()
    return trials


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
