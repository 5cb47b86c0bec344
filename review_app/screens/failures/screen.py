"""Failures: what goes wrong most in a queue, where and when, and the examples."""

from collections.abc import Sequence

import streamlit as st

from curation.agreement.wording import percent
from curation.model.plurals import counted
from curation.model.statistic import Undefined
from curation.review.failures import FailureExample, FailureReport, Period, RankedFailure, Share
from curation.review.groups import MISSING
from curation.workspace.core import Context
from curation.workspace.metrics import EXAMPLES_A_PAGE, failure_examples, failure_report
from review_app.widgets.interval_plot import Row, show_intervals
from review_app.widgets.page import current_context, link_to, literal, pick_queue
from review_app.widgets.pagination import Pages
from review_app.widgets.share_over_time import share_chart, time_axis

PERIODS: dict[str, Period] = {
    "Time: by day": "day",
    "Time: by week": "week",
    "Time: by month": "month",
}
LINE_COLOUR = "#d0564c"


def show_summary(report: FailureReport) -> None:
    failing = report.failing
    counts = f"{failing.count:,} of {counted(failing.of, 'conversation')} with a pass or a fail."
    if not isinstance(failing.share, Undefined):
        st.write(f"**{percent(failing.share)} fail at least one question**: {counts}")
    elif failing.of:
        st.write(f"Failed at least one question: {counts}")
        if not report.caveat:
            st.info(literal(failing.share.why))
    st.write(literal(f"The shares stand for {report.stands_for}."))
    if report.caveat:
        st.warning(literal(report.caveat.replace("`", "")))
    if report.tied:
        tied = f"Reviewers are tied on {counted(report.tied, 'conversation')}"
        advice = f"{tied}. Resolve the ties to narrow these confidence intervals."
        link_to("resolve", advice, queue=report.queue)
    st.caption(
        "The ranges in brackets are 95% confidence intervals. Each conversation counts once, with "
        "its resolved answer or else the answer of most of its reviewers."
    )


def show_rankings(report: FailureReport) -> None:
    questions, categories = st.columns(2, gap="large")
    with questions:
        st.header("Failed questions", anchor=False)
        rows = [(each.name, about_question(each), each) for each in report.questions]
        show_share_bars("Failed questions", rows)
        if not rows:
            st.info("No question of this rubric has passing answers, so none can fail.")
    with categories:
        st.header("Categories", anchor=False)
        rows = [(each.name, f"Stage: {each.stage}", each) for each in report.categories]
        show_share_bars("Categories", rows)
        if not rows:
            st.info("No label has a category yet. Reviewers choose them on the review card.")
        if report.uncategorised:
            missing = f"Suggest categories for {counted(report.uncategorised, 'failure')} with none"
            link_to("categories", missing, icon=":material/lightbulb:", queue=report.queue)


def show_share_bars(title: str, shares: Sequence[tuple[str, str, Share]]) -> None:
    rows = [Row(name, about, x.share, f"{x.count:,} of {x.of:,}") for name, about, x in shares]
    show_intervals(title, rows, shares=True, filled=True)


def about_question(question: RankedFailure) -> str:
    unknown = {"not applicable, unclear or skipped": question.left_out, "tied": question.tied}
    left_out = ", ".join(f"{count:,} {why}" for why, count in unknown.items() if count)
    return question.description + (f"\nLeft out: {left_out}" if left_out else "")


def look_closer(context: Context, report: FailureReport) -> None:
    found = {title(each): each for each in (*report.questions, *report.categories) if each.count}
    if not found:
        return
    st.header("Look closer", anchor=False)
    fields = {f"Metadata: {field}": field for field in report.fields}
    with st.container(horizontal=True):
        chosen = st.selectbox("Failure", list(found), width=360)
        ways = [*fields, *(PERIODS if report.timed else ())]
        nothing = "Choose how" if ways else "These logs have no times or metadata"
        way = st.selectbox("Split by", ways, index=None, placeholder=nothing, width=360)
    if way:
        split = failure_report(context, report.queue, by=fields.get(way), over=PERIODS.get(way))
        failure = next(
            each for each in (*split.questions, *split.categories) if title(each) == chosen
        )
        show_split(failure, over_time=way in PERIODS)
        if split.ungrouped:
            st.caption(f"Not in any group, because their value was redacted: {split.ungrouped:,}.")
    offer_examples(context, report.queue, found[chosen])


def title(failure: RankedFailure) -> str:
    return f"{failure.kind.capitalize()}: {failure.name}"


def show_split(failure: RankedFailure, *, over_time: bool) -> None:
    points = [
        {"From": each.group, "Conversations": f"{each.count} of {each.of}", **dict(each.share)}
        for each in failure.groups
        if each.group != MISSING and each.share.value is not None
    ]
    if not over_time or len(points) < 2:
        show_share_bars("By group", [(each.group, "", each) for each in failure.groups])
        return
    chart = share_chart(points, time_axis("%d %b %y", len(points)), LINE_COLOUR)
    st.altair_chart(chart, alt="The failure's share over time")


def offer_examples(context: Context, queue: str, failure: RankedFailure) -> None:
    # Each failure has its own switch, so that choosing another does not reveal its examples.
    key = f"examples:{queue}:{title(failure)}"
    if not st.toggle("Show examples, with reviewers' notes", key=key):
        st.caption("Labels that you give to those examples afterwards do not count as blind.")
        return
    pages = Pages(f"{key}:page", EXAMPLES_A_PAGE)
    found = failure_examples(context, queue, failure, pages.number)
    for example in found.examples:
        show_example(queue, example)
    pages.show(found.total)
    if found.withheld:
        st.caption(f"Left out because they are assigned to you for review: {found.withheld:,}.")


def show_example(queue: str, example: FailureExample) -> None:
    with st.container(border=True, gap="xsmall"):
        st.text(example.opening or example.id)
        for note in example.notes:
            st.caption(f"“{literal(note)}”")
        with st.container(horizontal=True, vertical_alignment="center"):
            failed = [f"Failed: {', '.join(example.failed)}"] * bool(example.failed)
            st.caption(literal(" · ".join([*failed, *example.categories])), width="stretch")
            link_to("conversations", "Read it", id=example.id)
            link_to("propose", "Propose as a golden case", queue=queue, item=example.id)


st.title("Failures", anchor=False)
context = current_context()
report = failure_report(context, pick_queue(context))
if report.reviewed:
    show_summary(report)
    show_rankings(report)
    look_closer(context, report)
else:
    st.info("Nothing in this queue is reviewed yet. Failures show here from the first label on.")
    link_to("review", "Review this queue", queue=report.queue)
