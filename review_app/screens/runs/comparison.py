"""One run beside an earlier one, case by case."""

from collections.abc import Sequence
from datetime import UTC
from itertools import takewhile

import streamlit as st

from curation.gate.reports import wording
from curation.model.plurals import counted
from curation.model.queue import QueuePlan
from curation.model.run_report import CaseResult, RunReport, StoredRun
from curation.workspace import gate_runs
from curation.workspace.core import Context
from curation.workspace.review import present_queue_name
from review_app.widgets.address import PAGE, Choice, show_pages
from review_app.widgets.notices import done
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import errors_shown_inline, link_to, literal, progress_shown
from review_app.widgets.plain_table import show_table

CASES_A_PAGE = 25
_RUN, _AGAINST = Choice("run", resets=("against", "page")), Choice("against", resets=("page",))
_ALERTS = {"pass": st.success, "regression": st.error, "cannot_tell": st.warning}


def show_runs(context: Context, series: str, runs: Sequence[StoredRun]) -> None:
    names = {run.number: _name(run) for run in runs[::-1]}
    newest = opened_on("runs", series, newest=runs[-1].number).data["newest"]
    later = _RUN.among(names, newest if newest in names else runs[-1].number)
    others = [each for each in names if each != later]
    earlier = _AGAINST.among(others, _one_before(runs, later)) if others else None
    left, right = st.columns(2)
    right.selectbox("Run", names, format_func=names.__getitem__, **_RUN.control(later))
    against = _AGAINST.control(earlier, run=later)
    left.selectbox(
        "Compared with", others, format_func=names.__getitem__, disabled=not others, **against
    )
    if earlier is None:
        report = gate_runs.run_report(context, later)
        left.caption("Add a second run to compare the two.")
        failing = (each for each in report.cases if each.status in ("failed", "errored"))
        cases = [gate_runs.ComparedCase(each.id, None, each) for each in failing]
        erased = report.erased_results
    else:
        compared = gate_runs.compare_runs(context, earlier, later)
        report, cases, erased = compared.later, compared.differing(), compared.erased_results
        with left:
            _show_summary(earlier, compared.earlier)
            _offer_comparison(context, later, earlier, compared)
    with right:
        _show_summary(later, report)
        _offer_review(context, later, report)
    if earlier is not None and report.baseline:
        st.write(literal("\n".join(wording.comparison_lines(report.baseline))))
    for line in wording.erasure_lines(erased):
        st.caption(line)
    if earlier is not None and report.cases and not cases and not erased:
        st.caption("Every case passed in both runs.")
    _show_cases(cases, compared=earlier is not None)


def _one_before(runs: Sequence[StoredRun], later: int) -> int:
    """The latest earlier run that scored any case, or else the oldest other run."""
    earlier = takewhile(lambda run: run.number != later, runs)
    scored = [run.number for run in earlier if run.summary.passed or run.summary.failed]
    return scored[-1] if scored else next(run.number for run in runs if run.number != later)


def _name(run: StoredRun) -> str:
    summary = run.summary
    when = f"{summary.ran_at.astimezone(UTC):%d %b %H:%M}"
    tags = [f"{name}={value}" for name, value in summary.run_tags.items()]
    parts = [f"Run {run.number}", when, *tags, *["simulated"] * run.simulated]
    return " · ".join(parts)


def _show_summary(number: int, report: RunReport) -> None:
    outcome = f"{wording.OUTCOME_WORDS[report.outcome]}: {wording.counts_line(report)}."
    _ALERTS[report.outcome](
        literal(" ".join([outcome, *map(wording.without_options, report.reasons)]))
    )
    rows = [("Release", f"{report.set} v{report.version}"), *wording.figure_rows(report)]
    rows += [("Commit", report.commit[:12])] if report.commit else []
    rows += [*wording.group_rows(report)]
    with st.expander("Figures"):
        table = ({"Figure": name, "Value (95% confidence interval)": value} for name, value in rows)
        show_table(f"The figures of run {number}", table)


def _offer_review(context: Context, number: int, report: RunReport) -> None:
    name, failures = gate_runs.failures_queue_name(number), gate_runs.reviewable(report)
    if not (made := present_queue_name(context, name)):
        if not failures:
            if report.failed and not report.quoted:
                st.caption("To review failures here, run the gate in CI with `--quote`.")
            return
        label = f"Send {counted(len(failures), 'failure')} to review"
        if not st.button(label, f"review:{number}", type="primary"):
            return
        with errors_shown_inline(), progress_shown() as progress:
            gate_runs.queue_failures(context, number, QueuePlan(name=name), progress)
            st.rerun()
        return
    link_to("review", f"Review the queue {made}", queue=made)


def _offer_comparison(
    context: Context, later: int, earlier: int, runs: gate_runs.ComparedRuns
) -> None:
    name = gate_runs.comparison_queue_name(later, earlier)
    if made := present_queue_name(context, name):
        link_to("review", f"Review the queue {made}", queue=made)
        return
    both = gate_runs.with_outputs(runs.earlier).keys() & gate_runs.with_outputs(runs.later)
    label = "Ask reviewers which run is better"
    hint = "Makes a queue with both runs' outputs for each case, side by side."
    if both and st.button(label, f"compare:{later}:{earlier}", hint):
        with errors_shown_inline(), progress_shown() as progress:
            plan = QueuePlan(name=name)
            done(gate_runs.queue_comparison(context, later, earlier, plan, progress).sentence(name))


def _show_cases(cases: Sequence[gate_runs.ComparedCase], *, compared: bool) -> None:
    for name, before, after in cases[((PAGE.number or 1) - 1) * CASES_A_PAGE :][:CASES_A_PAGE]:
        with st.container(border=True):
            title = wording.change_title(after) if compared else "Case"
            st.write(f"**{title}:** {literal(name)}")
            sides = (before, after) if compared else (after,)
            for column, case in zip(st.columns(len(sides)), sides, strict=True):
                with column:
                    _show_case(case)
    show_pages(len(cases), CASES_A_PAGE)


def _show_case(case: CaseResult | None) -> None:
    lines = [wording.case_state(case).capitalize() + "."]
    for failure in case.failures if case else ():
        marks = " (critical)" * failure.critical + " (advisory)" * failure.advisory
        lines += [f"Expected{marks}: {failure.expected}", f"Got: {failure.got}"]
        lines += [f"Path: {failure.path}"] * bool(failure.path)
    if case and case.why:
        lines.append(f"{'Reason' if case.status == 'quarantined' else 'Error'}: {case.why}")
    st.text("\n".join(lines))
    if case and case.quote:
        st.code(str(case.quote), language=None, wrap_lines=True)
