"""Making a judge better: its disagreements with people, and one version against another."""

import pandas as pd
import streamlit as st

from curation.agreement.calibration.reports import (
    Calibration,
    Comparison,
    JudgeMistake,
    ReviewerAnswer,
)
from curation.agreement.wording import points
from curation.model.conversation import Split
from curation.model.plurals import counted
from curation.workspace.core import Context
from curation.workspace.judges import JudgeSummary, add_judge_example
from curation.workspace.metrics import compare_versions, dev_disagreements
from review_app.widgets.answered_conversations import A_PAGE, NO_LONGER_BLIND, show_answered
from review_app.widgets.judge_trust import figure_columns
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, literal
from review_app.widgets.pagination import Pages

_SPLITS: dict[str, Split] = {
    "Dev split": "dev",
    "Test split (counts as a test-split evaluation)": "test",
}


def show_disagreements(context: Context, judge: JudgeSummary, report: Calibration) -> None:
    key = f"mistakes:{report.judge}:{report.question}"
    st.write(
        "A third of conversations, the dev split, are for improving a judge. "
        "The rest stay unseen, so that they can test it."
    )
    if not st.toggle("Show where it disagrees with people, with their notes", key=key):
        st.caption(NO_LONGER_BLIND)
        return
    pages = Pages(f"{key}:{report.version}", A_PAGE)
    shown, total = dev_disagreements(
        context,
        report.judge,
        question=report.question,
        version=report.version,
        skip=pages.skipped,
        most=pages.size,
    )
    st.caption(f"{counted(total, 'disagreement')}" + ", missed failures first." * (total > 1))
    for each in shown:
        _show_mistake(context, judge, report, each)
    pages.show(total)


def show_comparison(context: Context, judge: JudgeSummary, report: Calibration) -> None:
    others = [each.version for each in reversed(judge.versions) if each.version != report.version]
    if not others:
        st.write("This judge has one version. Any change to it makes another, to compare here.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        other = st.selectbox(f"Compare version {report.version} with version", others, width=240)
        split = _SPLITS[
            st.radio("On the", list(_SPLITS), horizontal=True, key=f"{report.digest}:{other}")
        ]
    old, new = sorted((other, report.version or 0))
    with errors_shown_inline():
        _show_difference(
            compare_versions(context, judge.name, old, new, question=report.question, split=split)
        )


def _show_mistake(
    context: Context, judge: JudgeSummary, report: Calibration, mistake: JudgeMistake
) -> None:
    conversation = mistake.conversation_id
    actions = show_answered(
        mistake,
        report.simulated,
        heading=f"People: {mistake.people}, judge: {mistake.judge_side}",
        verdict=ReviewerAnswer(reviewer=judge.name, answer=mistake.verdict, note=mistake.reason),
    )
    if judge.definition is None:
        return
    label = literal(f"Add as an example of '{mistake.example_answer}'")
    if actions.button(label, key=f"example:{conversation}"):
        with errors_shown_inline():
            new = add_judge_example(context, judge.name, conversation, mistake.example_answer)
            # Stay on this version's list, so that several examples can be added in a row.
            st.query_params["version"] = str(report.version)
            done(f"Added the example, which makes version {new.version}. Run it to compare.")


def _show_difference(compared: Comparison) -> None:
    change = compared.difference
    if not change.n:
        st.info(f"{change.conclusion} Run both on a queue that people have reviewed.")
        return
    st.write(
        f"**{change.conclusion}** Version {compared.new_version} fixes "
        f"{counted(change.mended, 'verdict')} and breaks {change.broken:,}."
    )
    old = {"": f"Version {compared.old_version}"} | figure_columns(compared.old)
    new = {"": f"Version {compared.new_version}"} | figure_columns(compared.new)
    cells = ("Difference", change.n, points(change.tpr), points(change.tnr), "")
    st.dataframe(pd.DataFrame([old, new, dict(zip(old, cells, strict=True))]), hide_index=True)
    st.caption(f"Agreement with people changes by {points(change.accuracy)}.")
