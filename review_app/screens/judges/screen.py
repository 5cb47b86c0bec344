"""Judges: whether a model can stand in for reviewers, and how to make it better."""

import streamlit as st

from curation.agreement.calibration.reports import Calibration
from curation.workspace.core import Context
from curation.workspace.judges import JudgeSummary, list_judges
from curation.workspace.metrics import calibrate, questions_of
from review_app.screens.judges.forms import show_draft_form, show_run_form
from review_app.screens.judges.tuning import show_comparison, show_disagreements
from review_app.widgets.judge_trust import NEWEST_QUEUES, show_banner, show_evidence
from review_app.widgets.notices import show_notice
from review_app.widgets.page import current_context, errors_shown_inline, literal, pick

TABS = ("Evidence", "Disagreements", "Compare versions", "Run", "New judge")


def pick_judge(judges: list[JudgeSummary]) -> JudgeSummary:
    by_name = {each.name: each for each in judges}
    judge = by_name[pick("Judge", list(by_name), parameter="judge")]
    if st.session_state.setdefault("judge-shown", judge.name) != judge.name:
        st.session_state["judge-shown"] = judge.name
        st.query_params.pop("version", None)
    return judge


def pick_version(judge: JudgeSummary) -> int:
    """Ask for a version. The default is the current one, unless the address names another."""
    current = (judge.current or judge.versions[-1]).version
    names = {each.version: f"{each.version} {each.label}".strip() for each in judge.versions[::-1]}
    names[current] += " (current)"
    asked = st.query_params.get("version")
    st.session_state["version"] = next((each for each in names if str(each) == asked), current)

    def keep_in_address() -> None:
        st.query_params["version"] = str(st.session_state["version"])

    if len(names) == 1:
        return current
    return st.selectbox(
        "Version",
        names,
        format_func=names.__getitem__,
        key="version",
        on_change=keep_in_address,
        width=200,
    )


def pick_calibration(context: Context, judge: JudgeSummary) -> Calibration:
    version = pick_version(judge)
    keys = questions_of(context, judge.name, version) if len(judge.questions) > 1 else []
    question = st.selectbox("Question", keys, width=240) if len(keys) > 1 else None
    is_current = judge.definition and judge.current and judge.current.version == version
    return calibrate(
        context,
        judge.name,
        question=question,
        # Only without a number is the version checked against the judge's present code.
        version=None if is_current else version,
        newest=NEWEST_QUEUES,
        with_dev=False,
    )


def show_judge(context: Context, judges: list[JudgeSummary]) -> None:
    choices, header, report = st.container(horizontal=True), st.container(), None
    with choices:
        judge = pick_judge(judges)
    with header, errors_shown_inline():
        show_notice()
        if judge.problem:
            st.error(literal(judge.problem))
        if judge.versions:
            with choices:
                report = pick_calibration(context, judge)
            simulated = f" · Simulated: {', '.join(report.simulated)}." * bool(report.simulated)
            st.caption(literal(f"{report.question}: {report.prompt}{simulated}"))
            show_banner(report)
    evidence, mistakes, versions, run, new = st.tabs(TABS)
    if report:
        with evidence:
            show_evidence(context, report)
        with mistakes:
            show_disagreements(context, judge, report)
        with versions:
            show_comparison(context, judge, report)
    if not judge.problem:
        with run:
            show_run_form(context, judge)
    with new, errors_shown_inline():
        show_draft_form(context)


st.title("Judges", anchor=False)
context = current_context()
if judges := list_judges(context):
    show_judge(context, judges)
else:
    st.info(
        "A judge is a model that answers one question of a rubric, so that it can read far more "
        "than your reviewers can. Draft one here, run it on a queue that people review, and this "
        "screen says whether it can be trusted."
    )
    show_draft_form(context)
