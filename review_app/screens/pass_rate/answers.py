"""The results of questions that nothing passes: a preference's win rate, or a distribution."""

from collections.abc import Iterator

import streamlit as st

from curation.agreement.reports import Comparison, Distribution, QuestionRate, RateReport
from curation.agreement.wording import amount, named_results, outcomes
from curation.model.people import shown_name
from curation.model.plurals import counted
from curation.model.statistic import Estimate
from review_app.widgets.address import Choice
from review_app.widgets.interval_plot import Row, show_intervals
from review_app.widgets.page import literal

SPLIT = Choice("split")


def show_win_rates(report: RateReport) -> None:
    compared = {key: (x, x.comparison) for key, x in report.questions.items() if x.comparison}
    for key, (rate, whole) in compared.items():
        st.header(literal(f"Win rate: {key}"), anchor=False)
        st.caption(literal(rate.prompt))
        icon = ":green[:material/trophy:]" if whole.better else ":material/info:"
        lines = [f"{icon} {literal(whole.text)}"]
        lines += [f":material/balance: {literal(x.text)}" for x in rate.leanings or () if x.clear]
        st.container(border=True).write("\n\n".join(lines))
        if isinstance(whole.win_rate, Estimate):
            rows = [*_rows(whole), *_judge_rows(rate, report.simulated)]
            show_intervals(f"Win rate: {key}", rows, shares=True)
        else:
            for name, each in named_results(whole):
                st.write(literal(f"{name}: {outcomes(each)}."))
    if not any(isinstance(whole.win_rate, Estimate) for _, whole in compared.values()):
        return
    st.caption(
        literal(
            f"The share that the first system would win, with a tie as half, of {report.stands_for}"
            ". Each band is a 95% confidence interval, and allows for items with no agreed answer."
        )
    )
    if report.fields:
        chosen = SPLIT.control(SPLIT.among(report.fields, None))
        st.selectbox(
            "Split by", report.fields, index=None, placeholder="Choose how", width=360, **chosen
        )


def show_split(report: RateReport) -> None:
    for key, rate in report.questions.items():
        if rows := [row for group in rate.groups or () for row in _rows(group)]:
            if sum(bool(each.groups) for each in report.questions.values()) > 1:
                st.subheader(literal(key), anchor=False)
            show_intervals(f"Win rate by group: {key}", rows, shares=True)
            if lost := report.ungrouped:
                st.caption(f"Not in any group, because their value was redacted: {lost:,}.")


def show_distribution(key: str, rate: QuestionRate, answers: Distribution) -> None:
    st.header(literal(f"Answers: {key}"), anchor=False)
    st.caption(literal(rate.prompt))
    items = counted(rate.labelled, "conversation")
    if isinstance(answers.mean, Estimate):
        st.write(f"The mean is **{amount(answers.mean)}**, from {items}.")
    elif answers.mean:
        st.write(literal(f"There is no mean. {answers.mean.why}"))
    elif not answers.shares:
        st.write(f"Reviewers wrote an answer for {items}. Free text has no rate.")
    rows = [Row(x.answer, "", x.share, counted(x.count, "conversation")) for x in answers.shares]
    if rows and rate.labelled:
        show_intervals(f"Answers: {key}", rows, shares=True)
        st.caption("Where reviewers differ on a conversation, their answers share its weight.")
    if rate.undecided:
        st.caption(f"Not applicable, cannot tell or skipped: {rate.undecided:,}.")


def _rows(comparison: Comparison) -> Iterator[Row]:
    results = named_results(comparison)
    for name, each in results:
        # The only result's sentence is above the plot, and an undefined one's is in its place.
        alone = len(results) == 1 and comparison.group is None
        about = each.text if not alone and isinstance(each.win_rate, Estimate) else ""
        within = "" if comparison.group is None else f"{comparison.group}: "
        yield Row(within + name, about, each.win_rate, outcomes(each))


def _judge_rows(rate: QuestionRate, simulated: tuple[str, ...]) -> Iterator[Row]:
    """A judge's figure is side a's, so it is shown only where side a is one system."""
    if rate.judge and rate.judge_win_rate and rate.comparison and rate.comparison.a:
        judge = shown_name(rate.judge, rate.judge in simulated)
        name = f"The judge {judge} alone, on {rate.judged:,}, in version {rate.judge_version}"
        yield Row(
            name, "It does not allow for the judge's mistakes.", rate.judge_win_rate, minor=True
        )
