"""Gate runs over time, two of them side by side, and the way from a failure back to review."""

import streamlit as st

from curation.gate.reports.files import read_report
from curation.model.plurals import counted
from curation.model.run_report import StoredRun
from curation.workspace.core import Context
from curation.workspace.gate_runs import add_runs, list_runs
from review_app.screens.runs.comparison import show_runs
from review_app.screens.runs.history import show_history
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import current_context, errors_shown_inline, pick, stop
from review_app.widgets.uploads import uploaded_files


def offer_upload(context: Context) -> None:
    draft = Draft("gate reports", private=True)
    files = uploaded_files(draft, "Reports from the gate", types=["json"], several=True)
    add = draft.control("add")
    if st.button("Add to this workspace", add, disabled=not files, type="primary") and files:
        with errors_shown_inline():
            results = add_runs(context, [*map(read_report, files)])
            if added := {each.number for each in results if each.added}:
                newest = next(run for run in list_runs(context)[::-1] if run.number in added)
                st.query_params.from_dict({"set": series_of(newest)})
                opened_on("runs", series_of(newest)).discard()
                draft.discard()
                done(f"Added {counted(len(added), 'run')}.")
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
    command = "goldsift gate RELEASE --function app:answer --quote --report report.json"
    # `st.code` would load a megabyte and a half of syntax highlighting for this one line.
    st.write(f"This step in CI writes a report: `{command}`")
    offer_upload(context)
    stop()
with heading:
    names = [*dict.fromkeys(map(series_of, runs[::-1]))]
    series = pick("Golden set", names, parameter="set", anew=True)
    with st.popover("Add reports", icon=":material/upload:"):
        offer_upload(context)
runs = [run for run in runs if series_of(run) == series]
show_notice()
show_history(runs)
show_runs(context, series, runs)
