"""Traffic: signals, latency, tokens and cost, over time and by model."""

from datetime import UTC, datetime

import altair as alt
import pandas as pd
import streamlit as st

from curation.model.plurals import counted
from curation.model.statistic import Estimate
from curation.sampling.traffic import wording
from curation.sampling.traffic.levels import FEWEST_COMPARED
from curation.sampling.traffic.reports import Period, TrafficReport, TrafficSlice
from curation.workspace.conversations import TrafficView, traffic_so_far
from review_app.widgets.page import current_context, link_to, literal
from review_app.widgets.share_over_time import share_chart, time_axis

PERIODS: tuple[Period, ...] = ("hour", "day", "week")
UNITS = {
    "latency_ms": "Milliseconds",
    "tokens": "Tokens",
    "cost_usd": "US dollars",
    "duration": "As logged",
}
MAX_MOVES = 6


def show_moves(report: TrafficReport) -> None:
    moves = sorted(report.moves, key=lambda move: (not move.rose, move.model is not None))
    lines = [literal(wording.move_sentence(move, report.period)) for move in moves]
    text = "\n- ".join([literal(wording.headline(report)), *lines[:MAX_MOVES]])
    {"rose": st.warning, "steady": st.success, "cannot_tell": st.info}[report.outcome](text)
    if more := lines[MAX_MOVES:]:
        st.expander(f"{len(more)} more").write("- " + "\n- ".join(more))


def show_overall(report: TrafficReport) -> None:
    overall = report.overall
    rows = [
        (wording.MEASURE_NAMES[name], wording.rate_text(overall.signals[name].rate))
        for name in wording.signals_seen(report)
    ] + [
        (f"{wording.MEASURE_NAMES[name]} p50 / p95", wording.spread_text(overall, name))
        for name in overall.amounts
    ]
    st.header(counted(overall.conversations, "conversation"), anchor=False)
    if rows:
        show_table(
            ["Measure", "Value (95% confidence interval)"], rows, "Each measure over all periods"
        )
    else:
        st.caption("None shows a sign of trouble, and the logs give no latency, tokens or cost.")


def show_trend(report: TrafficReport) -> None:
    measures = [*wording.signals_seen(report), *report.overall.amounts]
    if not measures or len(report.periods) < 2:
        return
    first = next((move.measure for move in report.moves), measures[0])
    measure = st.selectbox(
        "Over time", measures, measures.index(first), format_func=wording.MEASURE_NAMES.__getitem__
    )
    labels = "%d %b %H:00" if report.period == "hour" else "%d %b"
    time = time_axis(labels, len(report.periods))
    chart = amount_chart if measure in UNITS else rate_chart
    st.altair_chart(chart(report.periods, measure, time), alt="The chosen measure over time")


def rate_chart(periods: tuple[TrafficSlice, ...], signal: str, time: alt.X) -> alt.LayerChart:
    points = [
        {"From": each.start, "Conversations": each.conversations} | rate.model_dump()
        for each in periods
        if isinstance(rate := each.signals[signal].rate, Estimate)
    ]
    return share_chart(points, time)


def amount_chart(periods: tuple[TrafficSlice, ...], amount: str, time: alt.X) -> alt.LayerChart:
    points = [
        {"From": each.start, "Line": line, "Value": value, "Conversations": spread.count}
        for each in periods
        if (spread := each.amounts.get(amount))
        for line, value in (("Typical (p50)", spread.p50), ("Worst 5% (p95)", spread.p95))
    ]
    lines = alt.Chart(pd.DataFrame(points), height=250).mark_line(point=True)
    colour = alt.Color("Line:N", title=None, legend=alt.Legend(orient="top"))
    value = alt.Y("Value:Q", title=UNITS[amount])
    tooltip = [alt.Tooltip("Value:Q", format=",.4~r"), alt.Tooltip("Conversations:Q")]
    return alt.LayerChart(layer=[lines.encode(time, value, colour, tooltip=tooltip)])


def show_breakdowns(report: TrafficReport) -> None:
    parts = {"Model": report.models, report.period.title(): report.periods[::-1]}
    parts = {name: slices for name, slices in parts.items() if slices}
    tabs = st.tabs([f"By {name.lower()}" for name in parts]) if parts else ()
    for tab, (name, slices) in zip(tabs, parts.items(), strict=True):
        with tab:
            for header, rows in wording.breakdowns(slices, report, name):
                show_table(header, rows, f"The measures for each {name.lower()}")
            if left_out := report.overall.conversations - sum(s.conversations for s in slices):
                st.caption(f"Not in these rows: {counted(left_out, 'conversation')}.")


def show_table(header: list[str], rows: list[list[str]] | list[tuple[str, str]], alt: str) -> None:
    st.dataframe(pd.DataFrame(rows, columns=header), hide_index=True, alt=alt)


def outcomes_to_prefer(daily: TrafficReport) -> tuple[str, ...]:
    """The weekly outcomes that replace an inconclusive daily one.

    A steady week must not hide a doubt about days that were large enough to compare.
    """
    too_small = all(day.conversations < FEWEST_COMPARED for day in daily.periods[-7:])
    return ("rose", "steady") if too_small else ("rose",)


context = current_context()
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Traffic", anchor=False, width="stretch")
source = st.session_state.get("source") or ""
first_day = st.session_state.get("since")
since = datetime.combine(first_day, datetime.min.time(), UTC) if first_day else None
view = TrafficView(st.session_state.get("period") or "day", source, since)
traffic = traffic_so_far(context, view)
if "period" not in st.session_state and traffic.outcome == "cannot_tell":
    # A small log has too few conversations in a day to compare, and may have enough in a week.
    weekly = traffic_so_far(context, TrafficView("week", source, since))
    traffic = weekly if weekly.outcome in outcomes_to_prefer(traffic) else traffic
st.session_state.setdefault("period", traffic.period)
if traffic.sources:
    heading.selectbox("Source", traffic.sources, None, key="source", placeholder="All", width=200)
if traffic.overall.conversations or since:
    accept = "To accept a lasting change as normal, choose the day on which it began."
    heading.date_input("Since", None, key="since", format="YYYY-MM-DD", help=accept, width=150)
if since and not traffic.overall.conversations:
    st.info(traffic.why)
    st.stop()
if not traffic.overall.conversations:
    st.info(
        "No logs have been read yet. Once they have, this screen shows errors, refusals, latency "
        "and cost for all of their conversations, not only for the sample that is reviewed."
    )
    link_to("add_logs", "Add logs")
    st.stop()
heading.segmented_control("Period", PERIODS, required=True, format_func=str.title, key="period")
show_moves(traffic)
overview, trend = st.columns([2, 3], gap="medium")
with overview:
    show_overall(traffic)
with trend:
    show_trend(traffic)
show_breakdowns(traffic)
untimed = f" {traffic.without_time:,} have no timestamp, so they are in no period." * bool(
    traffic.without_time
)
st.caption(
    "This counts every conversation of the logs that were added, stored or not. Signals are quick "
    f"guesses from the text, and only a review shows what really failed. Times are UTC.{untimed}"
)
link_to("add_logs", "Review likely failures", icon=":material/search:", way="likely-failures")
