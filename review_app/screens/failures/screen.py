"""Failures: what goes wrong most in a queue, where and when, and the examples."""

from collections.abc import Sequence
from datetime import datetime

import streamlit as st

from curation.agreement.wording import percent
from curation.model.plurals import counted
from curation.model.statistic import Estimate, Undefined
from curation.review.failure_places import HOW_PLACED, Place
from curation.review.failures import (
    HOW_COUNTED,
    NOTHING_CAN_FAIL,
    OF_COMPARISONS,
    FailureExample,
    FailureReport,
    Period,
    RankedFailure,
    Share,
)
from curation.review.groups import MISSING
from curation.workspace.core import Context
from curation.workspace.metrics import EXAMPLES_A_PAGE, failure_examples, failure_report
from review_app.widgets.address import PAGE, Choice, show_pages
from review_app.widgets.interval_plot import Row, show_intervals
from review_app.widgets.line_chart import share_point, show_shares
from review_app.widgets.page import current_context, link_to, literal, pick_queue
from review_app.widgets.pools import lead_to_samples

PERIODS: dict[str, Period] = {"time:day": "day", "time:week": "week", "time:month": "month"}
PLACES: dict[str, Place] = {"marked:tool": "tool", "marked:step": "step"}
EXAMPLES = Choice("examples", resets=(PAGE.parameter,))
# Choosing another failure must not reveal its examples, which would end the reader's blindness.
FAILURE = Choice("failure", resets=(EXAMPLES.parameter, PAGE.parameter))
SPLIT = Choice("split")


def show_summary(report: FailureReport) -> None:
    failing = report.failing
    counts = f"{failing.count:,} of {counted(failing.of, 'conversation')} with a pass or a fail."
    if report.compares:
        st.info(OF_COMPARISONS)
    if not report.questions:
        noted = report.overall
        share = "" if isinstance(noted.share, Undefined) else f", which is {percent(noted.share)}"
        st.write(f"**{noted.count:,} of {counted(noted.of, 'conversation')} have a note**{share}.")
    elif not isinstance(failing.share, Undefined):
        st.write(f"**{percent(failing.share)} fail at least one question**: {counts}")
    elif failing.of:
        st.write(f"Failed at least one question: {counts}")
        if not report.caveat:
            st.info(literal(failing.share.why))
    st.write(literal(f"The shares stand for {report.stands_for}."))
    if report.caveat:
        st.warning(literal(report.caveat))
    if report.tied:
        tied = f"Reviewers are tied on {counted(report.tied, 'conversation')}"
        advice = f"{tied}. Resolve the ties to narrow these confidence intervals."
        link_to("resolve", advice, queue=report.queue)
    st.caption(f"The ranges in brackets are 95% confidence intervals. {HOW_COUNTED}")


def show_rankings(report: FailureReport) -> None:
    questions, categories = st.columns(2, gap="large")
    with questions:
        st.header("Failed questions", anchor=False)
        rows = [(each.name, about_question(each), each) for each in report.questions]
        show_share_bars("Failed questions", rows)
        if not rows:
            st.info(NOTHING_CAN_FAIL)
    with categories:
        st.header("Categories", anchor=False)
        rows = [(each.name, f"Stage: {each.stage}", each) for each in report.categories]
        show_share_bars("Categories", rows)
        if not rows:
            st.info("No label has a category yet. Reviewers choose them on the review card.")
        if report.uncategorised:
            what = "failure" if report.questions else "noted conversation"
            missing = f"Suggest categories for {counted(report.uncategorised, what)} with none"
            link_to("categories", missing, icon=":material/lightbulb:", queue=report.queue)


def show_share_bars(title: str, shares: Sequence[tuple[str, str, Share]]) -> None:
    rows = [Row(name, about, x.share, f"{x.count:,} of {x.of:,}") for name, about, x in shares]
    show_intervals(title, rows, shares=True, filled=True)


def about_question(question: RankedFailure) -> str:
    unknown = {"not applicable, unclear or skipped": question.left_out, "tied": question.tied}
    left_out = ", ".join(f"{count:,} {why}" for why, count in unknown.items() if count)
    return question.description + (f"\nLeft out: {left_out}" if left_out else "")


def look_closer(context: Context, report: FailureReport) -> None:
    found = {name_of(each): each for each in failures_in(report) if each.count}
    if not found:
        return
    st.header("Look closer", anchor=False)
    fields = {f"metadata:{field}": field for field in report.fields}
    ways = [*(PLACES if report.marked else ()), *fields, *(PERIODS if report.timed else ())]
    chosen, way = FAILURE.among(found, next(iter(found))), SPLIT.among(ways, None)
    with st.container(horizontal=True):
        st.selectbox("Failure", found, format_func=in_words, width=360, **FAILURE.control(chosen))
        st.selectbox(
            "Split by",
            ways,
            index=None,
            format_func=in_words,
            placeholder="Choose how" if ways else "No times, metadata or marked steps",
            width=360,
            **SPLIT.control(way, failure=chosen),
        )
    if way:
        by, over, at = fields.get(way), PERIODS.get(way), PLACES.get(way)
        split = failure_report(context, report.queue, by=by, over=over, at=at)
        failure = next(each for each in failures_in(split) if name_of(each) == chosen)
        show_split(failure, over_time=bool(over))
        if at:
            st.caption(HOW_PLACED)
        if split.ungrouped:
            st.caption(f"Not in any group, because their value was redacted: {split.ungrouped:,}.")
    offer_examples(context, report.queue, found[chosen])


def failures_in(report: FailureReport) -> tuple[RankedFailure, ...]:
    return (*report.questions, *report.categories, report.overall)


def name_of(failure: RankedFailure) -> str:
    return f"{failure.kind}:{failure.name}"


def in_words(choice: str) -> str:
    kind, _, name = choice.partition(":")
    if kind in ("any", "marked"):
        return f"{'Any' if kind == 'any' else 'Failing'} {name}"
    return f"{kind.capitalize()}: {'by ' * (kind == 'time')}{name}"


def show_split(failure: RankedFailure, *, over_time: bool) -> None:
    points = [
        share_point(datetime.fromisoformat(x.group), x.group, x.share, f"{x.count:,} of {x.of:,}")
        for x in failure.groups
        if over_time and x.group != MISSING and isinstance(x.share, Estimate)
    ]
    if len(points) < 2:
        show_share_bars("By group", [(each.group, "", each) for each in failure.groups])
    else:
        show_shares("The failure's share over time", points)


def offer_examples(context: Context, queue: str, failure: RankedFailure) -> None:
    is_on = EXAMPLES.is_on and name_of(failure) == FAILURE.asked
    switch = EXAMPLES.control(is_on, failure=name_of(failure))
    st.toggle("Show examples, with reviewers' notes", **switch)
    if not is_on:
        st.caption("Labels that you give to those examples afterwards do not count as blind.")
        return
    found = failure_examples(context, queue, failure, PAGE.number or 1)
    for example in found.examples:
        show_example(queue, example)
    show_pages(found.total, EXAMPLES_A_PAGE)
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
report = failure_report(context, pick_queue(context, anew=True))
if report.reviewed:
    show_summary(report)
    show_rankings(report)
    look_closer(context, report)
elif not lead_to_samples(context, report.queue, "failures", "failures"):
    st.info("Nothing in this queue is reviewed yet. Failures show here from the first label on.")
    link_to("review", "Review this queue", queue=report.queue)
