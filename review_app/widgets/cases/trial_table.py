"""What cases do with bad outputs and with a good one, as tables."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from curation.checks.kinds.criterion import advisory_lines
from curation.golden.case import Case
from curation.golden.cases.trial import Trial, TrialRow, overview_of
from curation.workspace.core import Context
from review_app.widgets.cases.criteria import graded_trials
from review_app.widgets.page import literal
from review_app.widgets.plain_table import show_table

# Every rerun of the page tries its cases again.
_MAX_TRIED = 100


def show_trial(trial: Trial) -> None:
    rows = [
        {"Tried on": row.title, "The case": _badge(row), "Why": f":small[{literal(row.why)}]"}
        for row in trial.rows
    ]
    with st.container():
        st.table(rows, border="horizontal", hide_index=True)


def show_trials(context: Context, set_name: str, cases: Sequence[Case]) -> None:
    """One row for each case, with the weak ones first."""
    if not cases:
        return
    with st.spinner("Trying the cases"):
        trials = graded_trials(context, set_name, cases[:_MAX_TRIED], key="ask about the cases")
    weak = sum(bool(trial.weaknesses) for trial in trials)
    tried = f"the first {len(trials):,}" if len(trials) < len(cases) else f"these {len(trials):,}"
    if weak:
        st.warning(
            f"Weak cases among {tried}: {weak:,}. Each passes a bad reply or fails a good one."
        )
    else:
        st.caption(f"None of {tried} was found to be weak.")
    standings = Counter[str](each for trial in trials for each in trial.standings.values())
    if advisory := " ".join(advisory_lines(standings)):
        st.caption(advisory)
    header, rows = overview_of(trials)
    show_table("The trial of the cases", (dict(zip(header, row, strict=True)) for row in rows))


def _badge(row: TrialRow) -> str:
    """Green is what one hopes for, which for all but the good reply is a failure."""
    words = row.verdict.capitalize()
    if row.is_wrong:
        return f":red-badge[:material/close: {words}]"
    if row.outcome == row.should:
        return f":green-badge[:material/check: {words}]"
    return f":gray-badge[{words}]"
