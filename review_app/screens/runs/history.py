"""One set's runs over time, with a mark wherever something about the run had changed."""

from collections.abc import Sequence
from datetime import UTC

import altair as alt
import pandas as pd
import streamlit as st

from curation.agreement.wording import percent
from curation.gate.comparison import differences_over
from curation.gate.reports import wording
from curation.model.run_report import Difference, StoredRun
from curation.model.statistic import Estimate
from review_app.widgets.address import Choice
from review_app.widgets.plain_table import show_table

MAX_PLOTTED = 200
_COLUMNS = ["Run", "When", "Outcome", "Passed", "Cases", "Commit", "What changed"]
_MEASURE = Choice("measure")
_MAX_LABELS = 10
_LONGEST_LABEL = 22
_OUTCOMES = list(wording.OUTCOME_WORDS.values())
_AMOUNTS = {"Slow replies (p95, ms)": "latency_p95_ms", "Tokens": "tokens", "Cost ($)": "cost_usd"}


def show_history(runs: Sequence[StoredRun]) -> None:
    table = _table(runs).tail(MAX_PLOTTED)
    view, tab = Choice("tab").open_tab({"chart": "Over time", "table": "As a table"})
    with tab:
        if view == "table":
            rows = table[_COLUMNS][::-1].itertuples(index=False)
            listed = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
            show_table("Every run, newest first", listed)
        else:
            _show_chart(table, has_simulated=any(run.simulated for run in runs))


def _show_chart(table: pd.DataFrame, *, has_simulated: bool) -> None:
    measures = ["Pass rate", *(name for name in _AMOUNTS if table[name].notna().any())]
    measure = _MEASURE.among(measures, measures[0])
    if len(measures) > 1:
        chosen = _MEASURE.control(measure)
        st.radio("Measure", measures, horizontal=True, label_visibility="collapsed", **chosen)
    st.altair_chart(_chart(table, measure), alt=f"{measure} of each run, over time")
    simulated = " These include simulated runs." * has_simulated
    st.caption(
        ":green[●] Pass · :red[▼] Regression · :orange[◆] Cannot tell  \n"
        "A dashed line marks a new model, judge, release or tag. The bars are 95% confidence "
        f"intervals. A run with no figure sits on the axis. Times are UTC.{simulated}"
    )


def _table(runs: Sequence[StoredRun]) -> pd.DataFrame:
    return pd.DataFrame(map(_row, runs, differences_over(run.summary for run in runs)))


def _row(run: StoredRun, changed: list[Difference]) -> dict[str, object]:
    summary, rate = run.summary, run.summary.pass_rate
    # Nearly every run has a new commit, so commits are not marked.
    marked = [each for each in changed if each.what != "commit"]
    label = ", ".join(f"{each.what.removeprefix('tag ')}: {each.after}" for each in marked)
    known = isinstance(rate, Estimate)
    return {
        "Run": run.number,
        "Time": summary.ran_at.astimezone(UTC),
        "When": f"{summary.ran_at.astimezone(UTC):%Y-%m-%d %H:%M}",
        "Outcome": wording.OUTCOME_WORDS[summary.outcome],
        "Pass rate": rate.value,
        **(rate.model_dump(include={"low", "high"}) if known else {"low": None, "high": None}),
        "Passed": percent(rate),
        "Cases": wording.counts_line(summary),
        "Commit": (summary.commit or "")[:8],
        "What changed": " ".join(wording.difference_lines(marked)),
        "Mark": label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "…",
    } | {name: getattr(summary.usage, field) for name, field in _AMOUNTS.items()}


def _chart(table: pd.DataFrame, measure: str) -> alt.LayerChart:
    is_rate = measure == "Pass rate"
    data = table.assign(Value=table[measure].astype(float))
    scale = alt.Scale(type="utc", padding=30)
    time = alt.X("Time:T", title=None, scale=scale, axis=alt.Axis(grid=False, tickCount=7))
    value = alt.Y(
        "Value:Q",
        title=measure,
        axis=alt.Axis(format="%" if is_rate else "~r"),
        scale=alt.Scale(domain=[0, 1]) if is_rate else alt.Scale(),
    )
    runs = alt.Chart(data).encode(time)
    # A run with no figure, such as an outage, is plotted on the axis and left out of the line.
    points = alt.Chart(data.fillna({"Value": 0})).mark_point(filled=True, size=110, opacity=1)
    layers = [
        *_marks(data[data["Mark"] != ""], time),
        *([runs.mark_rule(color="#8a94a3").encode(alt.Y("low:Q"), alt.Y2("high:Q"))] * is_rate),
        runs.mark_line(color="#8a94a3").encode(value),
        points.encode(time, value, *_by_outcome(), tooltip=_tooltip()),
    ]
    return alt.LayerChart(layer=layers, height=230)


def _marks(changed: pd.DataFrame, time: alt.X) -> list[alt.Chart]:
    lines = alt.Chart(changed).mark_rule(strokeDash=[4, 4], color="#b0b7c3")
    labels = alt.Chart(changed.tail(_MAX_LABELS)).mark_text(
        align="right", baseline="bottom", dx=-5, dy=-14, color="#6b7482"
    )
    return [
        lines.encode(time, tooltip=_tooltip()),
        labels.encode(time, y=alt.value("height"), text="Mark:N"),
    ]


def _by_outcome() -> tuple[alt.Color, alt.Shape]:
    # The caption is the legend, because a chart's own is cut off in a narrow window.
    colours = alt.Scale(domain=_OUTCOMES, range=["#1a7f4b", "#c62f2f", "#b7791f"])
    shapes = alt.Scale(domain=_OUTCOMES, range=["circle", "triangle-down", "diamond"])
    return (
        alt.Color("Outcome:N", scale=colours, legend=None),
        alt.Shape("Outcome:N", scale=shapes, legend=None),
    )


def _tooltip() -> list[str]:
    return ["Run:N", "When:N", "Outcome:N", "Passed:N", "Cases:N", "Commit:N", "What changed:N"]
