"""One set's runs over time, with a mark wherever something about the run had changed."""

from collections.abc import Sequence
from datetime import UTC

import streamlit as st

from curation.agreement.wording import percent
from curation.gate.comparison import differences_over
from curation.gate.reports import wording
from curation.model.run_report import Difference, StoredRun
from curation.model.statistic import Estimate
from review_app.widgets.address import Choice
from review_app.widgets.line_chart import Point, show_lines, show_shares
from review_app.widgets.plain_table import show_table

MAX_PLOTTED = 200
_MEASURE = Choice("measure")
_PASS_RATE = "Pass rate"
_AMOUNTS = {"Slow replies (p95, ms)": "latency_p95_ms", "Tokens": "tokens", "Cost ($)": "cost_usd"}
_SYMBOLS = {"pass": ("●", "green"), "regression": ("▼", "red"), "cannot_tell": ("◆", "gold")}

# A run, and what was different from the run before.
_Step = tuple[StoredRun, list[Difference]]


def show_history(runs: Sequence[StoredRun]) -> None:
    changes = differences_over(run.summary for run in runs)
    # Nearly every run has a new commit, so commits are not marked.
    marked = ([each for each in changed if each.what != "commit"] for changed in changes)
    steps = list(zip(runs, marked, strict=True))[-MAX_PLOTTED:]
    view, tab = Choice("tab").open_tab({"chart": "Over time", "table": "As a table"})
    with tab:
        if view == "table":
            show_table("Every run, newest first", map(_row, reversed(steps)))
        else:
            _show_chart(steps)


def _show_chart(steps: list[_Step]) -> None:
    measures = [_PASS_RATE] + [
        name
        for name, field in _AMOUNTS.items()
        if any(getattr(run.summary.usage, field) is not None for run, _ in steps)
    ]
    measure = _MEASURE.among(measures, measures[0])
    if len(measures) > 1:
        chosen = _MEASURE.control(measure)
        st.radio("Measure", measures, horizontal=True, label_visibility="collapsed", **chosen)
    title, points = f"{measure} of each run", [_point(step, measure) for step in steps]
    if measure == _PASS_RATE:
        show_shares(title, points)
    else:
        show_lines(title, {measure: points}, lambda amount: f"{amount:,.10g}")
    simulated = " These include simulated runs." * any(run.simulated for run, _ in steps)
    st.caption(
        ":green[●] Pass · :red[▼] Regression · :orange[◆] Cannot tell  \n"
        "A dashed line marks a new model, judge, release or tag. A run with no figure sits on the "
        f"axis. Times are UTC.{simulated}"
    )


def _row(step: _Step) -> dict[str, str]:
    (run, changed), summary = step, step[0].summary
    return {
        "Run": str(run.number),
        "When": f"{summary.ran_at.astimezone(UTC):%Y-%m-%d %H:%M}",
        "Outcome": wording.OUTCOME_WORDS[summary.outcome],
        "Passed": percent(summary.pass_rate),
        "Cases": wording.counts_line(summary),
        "Commit": (summary.commit or "")[:8],
        "What changed": " ".join(wording.difference_lines(changed)),
    }


def _point(step: _Step, measure: str) -> Point:
    (run, changed), row = step, _row(step)
    summary, rate, when = run.summary, run.summary.pass_rate, row.pop("When")
    if measure == _PASS_RATE:
        value, band = rate.value, (rate.low, rate.high) if isinstance(rate, Estimate) else None
    else:
        value, band = getattr(summary.usage, _AMOUNTS[measure]), None
        row[measure] = "" if value is None else f"{value:,.10g}"
    said = "".join(f"\n{name}: {text}" for name, text in row.items() if text)
    mark = ", ".join(f"{each.what.removeprefix('tag ')}: {each.after}" for each in changed)
    return Point(summary.ran_at, when, said, value, band, _SYMBOLS[summary.outcome], mark)
