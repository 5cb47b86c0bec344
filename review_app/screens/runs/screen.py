"""Gate runs over time, two of them side by side, and the way from a failure back to review."""

import streamlit as st

from curation.gate.reports.files import read_report
from curation.logs.files.locations import InputFile
from curation.model.run_report import StoredRun
from curation.workspace.core import Context
from curation.workspace.gate_runs import add_runs, list_runs
from review_app.screens.runs.comparison import show_runs
from review_app.screens.runs.history import show_history
from review_app.widgets.page import current_context, errors_shown_inline, pick


def offer_upload(context: Context) -> None:
    files = st.file_uploader("Reports from the gate", type="json", accept_multiple_files=True)
    if st.button("Add to this workspace", disabled=not files, type="primary"):
        with errors_shown_inline():
            given = (InputFile.in_memory(file.name, file.getvalue()) for file in files)
            added = add_runs(context, [read_report(file) for file in given])
            if any(each.added for each in added):
                st.rerun()
            st.info("These runs are already here.")


def series_of(run: StoredRun) -> str:
    """Name the run's series. Replays of different queues are plotted separately."""
    summary = run.summary
    return f"{summary.set}, replaying {summary.queue}" if summary.queue else summary.set


context = current_context()
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Runs", anchor=False, width="stretch")
runs = list_runs(context)
if not runs:
    st.info(
        "No run has been added yet. A run is one test of your application against a released "
        "golden set. Ask whoever runs the gate for its report, and add it here."
    )
    st.code("goldsift gate RELEASE --function app:answer --quote --report report.json", "text")
    offer_upload(context)
    st.stop()
with heading:
    series = pick("Golden set", [*dict.fromkeys(map(series_of, runs[::-1]))], parameter="set")
    with st.popover("Add reports", icon=":material/upload:"):
        offer_upload(context)
runs = [run for run in runs if series_of(run) == series]
show_history(runs)
show_runs(context, runs)
