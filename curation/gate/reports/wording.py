"""The wording of a report. The terminal, Markdown and the app each escape it themselves."""

import re
import shlex
from collections.abc import Iterator, Sequence

from curation.agreement.wording import decimal, listed, percent
from curation.gate.noise import LEVEL
from curation.gate.outcome import AMOUNT_NAMES
from curation.model.plurals import counted
from curation.model.run_report import (
    CaseResult,
    Change,
    Comparison,
    Difference,
    Fall,
    GateOutcome,
    Rate,
    RunReport,
    RunSummary,
    Usage,
)
from curation.model.statistic import Undefined

OUTCOME_WORDS: dict[GateOutcome, str] = {
    "pass": "Pass",
    "regression": "Regression",
    "cannot_tell": "Cannot tell",
}
_FALL_WORDS: dict[Fall, str] = {"broken": "Broken", "unsettled": "May be broken"}
_CHANGE_WORDS: dict[Change, str] = {
    "newly_failing": "Newly failing",
    "worse": "Failing more often",
    "same": "Still failing",
    "better": "Failing less often",
    "fixed": "Fixed",
    "new": "New case",
    "changed": "Changed case",
    "unknown": "No answer in one run",
}
QUOTE_HINT = "Outputs are left out. --quote shows them, redacted."
MAX_LISTED = 20
_LONGEST_LINE = 400


def subject(run: RunSummary) -> str:
    release = f"{run.set} v{run.version}"
    return f"the queue {run.queue} under {release}" if run.queue else release


def counts_line(run: RunSummary) -> str:
    rest = {name: getattr(run, name) for name in ("errored", "quarantined", "unscored", "erased")}
    return ", ".join(filter(None, [f"{run.passed:,} passed, {run.failed:,} failed", listed(rest)]))


def change_title(case: CaseResult | None) -> str:
    """What became of a case in the later of two runs."""
    if case is None:
        return "Not in this run"
    if case.fall:
        return _FALL_WORDS[case.fall]
    if case.change == "same" and case.status == "passed":
        return "Failed a judge in the other run"
    return _CHANGE_WORDS[case.change] if case.change else _ASIDE[case.status]


def erasure_lines(results: int) -> Iterator[str]:
    if results:
        yield f"The figures include {counted(results, 'result')} that erasure has since removed."


def sections(report: RunReport) -> list[tuple[str, list[CaseResult]]]:
    """The cases to list, by section. Newly failing ones come first, and critical ones lead."""
    groups: dict[str, list[CaseResult]] = {title: [] for title in _SECTIONS}
    for case in report.cases:
        is_left_out = report.deterministic and case.status == "unscored"
        if not is_left_out and (title := _section_of(case)):
            groups[title].append(case)
    ordered = ((t, sorted(cases, key=lambda c: not c.is_critical)) for t, cases in groups.items())
    return [(title, cases) for title, cases in ordered if cases]


_UNCOMPARED = "Failing, with no result in the baseline"
_ASIDE = {
    "errored": "Only errors or no output",
    "unscored": "No check that counts",
    "quarantined": "Quarantined",
    "erased": "Erased",
}
_SECTIONS = (
    *("Broken", "May be broken", "Newly failing", "Failing more often", "Failing", _UNCOMPARED),
    *("Still failing", _ASIDE["errored"], _ASIDE["unscored"], "Failed an advisory check"),
    *("Fixed", "Quarantined", "Erased"),
)
_FAILING = {
    None: "Failing",
    "newly_failing": "Newly failing",
    "worse": "Failing more often",
    "same": "Still failing",
    "better": "Still failing",
}


def _section_of(case: CaseResult) -> str | None:
    if case.fall:
        return _FALL_WORDS[case.fall]
    if case.status == "failed":
        return _FAILING.get(case.change, _UNCOMPARED)
    if case.status in _ASIDE:
        return _ASIDE[case.status]
    if case.failures:
        return "Failed an advisory check"
    return "Fixed" if case.change == "fixed" else None


def case_lines(case: CaseResult) -> Iterator[str]:
    """The lines that describe a case. None has a line break, so an output cannot forge one."""
    tally = f" ({_tally(case)})" if _tally(case) else ""
    is_cause_shown = case.why and (case.status != "failed" or case.partly_checked)
    why = f": {one_line(case.why)}" if is_cause_shown else ""
    yield f"{one_line(case.id)}{tally}{why}"
    for failure in case.failures:
        marks = " (critical)" * failure.critical + " (advisory)" * failure.advisory
        yield f"  check:    {failure.check}{marks}"
        yield f"  expected: {one_line(failure.expected)}"
        yield f"  got:      {one_line(failure.got)}"
        if failure.path:
            yield f"  path:     {one_line(failure.path)}"
    if case.quote and (case.failures or case.status == "errored"):
        label = "message:" if case.status == "errored" else "output: "
        yield f"  {label}  {one_line(str(case.quote))}"


def case_state(case: CaseResult | None) -> str:
    return "not run" if case is None else _tally(case) or case.status


def _tally(case: CaseResult) -> str:
    """Such as "passed 3 of 5". Empty for a case that was tried once or has no score."""
    scored, more = case.passes + case.fails, case.retried
    if not scored or (case.attempts == 1 and not more):
        return ""
    errors = f", {case.errors} errored" if case.errors else ""
    retries = f", then {more.passes} of {more.attempts} more" if more else ""
    return f"passed {case.passes} of {scored}{errors}{retries}"


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"


def figure_rows(run: RunSummary) -> Iterator[tuple[str, str]]:
    if not isinstance(run.pass_rate, Undefined):
        yield "Pass rate", f"{percent(run.pass_rate)} of {counted(run.passed + run.failed, 'case')}"
    for name, rate in (("Critical", run.critical_failures), ("Schema", run.schema_failures)):
        if rate.cases:
            yield f"{name} failures", rate_text(rate)
    for score in run.scores:
        name = f"Mean score, {score.name}" + " (advisory)" * score.advisory
        yield name, f"{decimal(score.rate)} of {counted(score.cases, 'case')}"
    others = listed({"errored": run.errored_attempts, "from the cache": run.cached_attempts})
    yield "Attempts", f"{run.attempts:,}" + f" ({others})" * bool(others)
    yield from _usage_rows(run.usage)
    if run.models:
        yield "Model", one_line(", ".join(run.models))


def _usage_rows(usage: Usage) -> Iterator[tuple[str, str]]:
    if usage.latency_p50_ms is not None and usage.latency_p95_ms is not None:
        yield "Latency p50 / p95", f"{usage.latency_p50_ms:,.0f} / {usage.latency_p95_ms:,.0f} ms"
    if usage.tokens is not None:
        yield "Tokens", f"{usage.tokens:,.0f}"
    if usage.cost_usd is not None:
        yield "Cost", f"${usage.cost_usd:,.{4 if usage.cost_usd < 1 else 2}f}"


def rate_text(rate: Rate) -> str:
    return f"{percent(rate.rate)} of {counted(rate.cases, 'case')}"


def group_rows(run: RunSummary) -> list[tuple[str, str]]:
    """The pass rate of each policy rule and tag, lowest first."""
    named = [(f"Rule {each.name}", each) for each in run.by_policy_rule]
    named += [(f"Tag {each.name}", each) for each in run.by_tag]
    named.sort(key=lambda pair: pair[1].rate.value or 0)
    return [(one_line(name), rate_text(rate)) for name, rate in named]


def comparison_lines(found: Comparison) -> Iterator[str]:
    if found.before is not None and found.after is not None:
        moved = f"{100 * (found.after - found.before):+z.1f} points"
        yield (
            f"Over {counted(found.compared, 'unchanged case')}, the pass rate went from "
            f"{found.before:.1%} to {found.after:.1%} ({moved})."
        )
        yield _method(found)
    else:
        yield "No case is unchanged and has a score in both runs."
    left = {"new": "new", "changed": "changed", "unknown": "without a score in one run"}
    if others := listed({left[name]: n for name, n in found.changes.items() if name in left}):
        yield f"Not compared: {others}."
    if grown := [f"{AMOUNT_NAMES[name]} {share:+z.0%}" for name, share in found.growth.items()]:
        yield f"Growth: {', '.join(grown)}."
    yield from difference_lines(found.differences)


def _method(found: Comparison) -> str:
    if found.p_value is None or found.tolerance is None:
        return "With one attempt each, any newly failing case is a drop."
    p_value = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}"
    limits = f"{100 * found.tolerance:g} points, with p at most {found.level or LEVEL:g}"
    test = f"A drop in the pass rate must exceed {limits} ({p_value})."
    if found.detectable_drop is not None:
        points = f"{100 * found.detectable_drop:.2g}" if found.detectable_drop < 0.99 else "100"
        return f"{test} These cases would show a drop of about {points} points four times in five."
    return f"{test} These cases would not reliably show a drop of any size: add cases or repeats."


def difference_lines(differences: Sequence[Difference]) -> Iterator[str]:
    for ours, opening in ((False, "What answered has changed"), (True, "Changed on your side")):
        said = [f"{d.what} from {d.before} to {d.after}" for d in differences if d.ours == ours]
        if said:
            yield one_line(f"{opening}: {'; '.join(said)}.")


def without_options(reason: str) -> str:
    """A stored reason for readers who did not run the gate, without the sentences on options."""
    return " ".join(each for each in re.split(r"(?<=\.) ", reason) if " --" not in each)


def quarantine_command(report: RunReport, case: CaseResult) -> str:
    reason = f"Flaky: passed {case.passes} of {case.passes + case.fails} attempts"
    words = [report.set, case.id, "--reason", reason]
    if case.id.startswith("-") or report.set.startswith("-"):
        words = ["--reason", reason, "--", report.set, case.id]
    return shlex.join(["goldsift", "golden", "quarantine", *words])


def flaky_commands(report: RunReport) -> list[str]:
    """The commands that quarantine flaky cases. A replay has none, as it runs no golden case."""
    flaky = (case for case in report.cases if case.is_flaky and not report.queue)
    return [quarantine_command(report, case) for case in flaky]
