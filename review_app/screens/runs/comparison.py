"""One run beside an earlier one, case by case."""

from collections.abc import Sequence
from datetime import UTC
from itertools import takewhile

import pandas as pd
import streamlit as st

from curation.gate.reports import wording
from curation.model.plurals import counted
from curation.model.queue import QueuePlan
from curation.model.run_report import CaseResult, RunReport, StoredRun
from curation.workspace import gate_runs
from curation.workspace.core import Context
from curation.workspace.review import present_queue_name
from review_app.widgets.page import errors_shown_inline, link_to, literal, progress_shown

MAX_CASES = 25
_ALERTS = {"pass": st.success, "regression": st.error, "cannot_tell": st.warning}


def show_runs(context: Context, runs: Sequence[StoredRun]) -> None:
    names = {run.number: _name(run) for run in runs[::-1]}
    numbers = list(names)
    left, right = st.columns(2)
    later = right.selectbox("Run", numbers, format_func=names.__getitem__)
    others = [each for each in numbers if each != later]
    before_it = others.index(_one_before(runs, later)) if others else None
    earlier = left.selectbox(
        "Compared with", others, before_it, format_func=names.__getitem__, disabled=not others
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
            _show_summary(compared.earlier)
    with right:
        _show_summary(report)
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


def _show_summary(report: RunReport) -> None:
    outcome = f"{wording.OUTCOME_WORDS[report.outcome]}: {wording.counts_line(report)}."
    _ALERTS[report.outcome](
        literal(" ".join([outcome, *map(wording.without_options, report.reasons)]))
    )
    rows = [("Release", f"{report.set} v{report.version}"), *wording.figure_rows(report)]
    rows += [("Commit", report.commit[:12])] if report.commit else []
    rows += [*wording.group_rows(report)]
    with st.expander("Figures"):
        table = pd.DataFrame(rows, columns=["Figure", "Value (95% confidence interval)"])
        st.dataframe(table, hide_index=True, alt="The figures of this run")


def _offer_review(context: Context, number: int, report: RunReport) -> None:
    name, failures = gate_runs.failures_queue_name(number), gate_runs.reviewable(report)
    if not (made := present_queue_name(context, name)):
        if not failures:
            if report.failed and not report.quoted:
                st.caption("To review failures here, the gate must be run with `--quote`.")
            return
        place = st.empty()
        if not place.button(f"Send {counted(len(failures), 'failure')} to review", type="primary"):
            return
        with errors_shown_inline(), progress_shown() as progress:
            gate_runs.queue_failures(context, number, QueuePlan(name=name), progress)
            st.rerun()
        return
    link_to("review", f"Review the queue {made}", queue=made)


def _show_cases(cases: Sequence[gate_runs.ComparedCase], *, compared: bool) -> None:
    for name, before, after in cases[:MAX_CASES]:
        with st.container(border=True):
            title = wording.change_title(after) if compared else "Case"
            st.write(f"**{title}:** {literal(name)}")
            sides = (before, after) if compared else (after,)
            for column, case in zip(st.columns(len(sides)), sides, strict=True):
                with column:
                    _show_case(case)
    if len(cases) > MAX_CASES:
        st.caption(f"And {len(cases) - MAX_CASES:,} more, which `goldsift runs compare` lists.")


def _show_case(case: CaseResult | None) -> None:
    lines = [wording.case_state(case).capitalize() + "."]
    for failure in case.failures if case else ():
        marks = " (critical)" * failure.critical + " (advisory)" * failure.advisory
        lines += [f"Expected{marks}: {failure.expected}", f"Got: {failure.got}"]
    if case and case.why:
        lines.append(f"{'Reason' if case.status == 'quarantined' else 'Error'}: {case.why}")
    st.text("\n".join(lines))
    if case and case.quote:
        st.code(str(case.quote), language=None, wrap_lines=True)
