"""A report for the terminal. The outcome comes last, where a CI log ends."""

from collections.abc import Iterator, Sequence

from curation.gate.reports import wording
from curation.gate.reports.wording import MOST_LISTED
from curation.model.run_report import RunReport


def report_text(report: RunReport) -> str:
    # A CI runner obeys `##[` anywhere in a line, and `::` at its start, where no case's text is.
    return "\n".join(_lines(report)).replace("##[", "## [").replace("##vso[", "## vso[")


def _lines(report: RunReport) -> Iterator[str]:
    for title, cases in wording.sections(report):
        yield f"{title} ({len(cases):,})"
        for case in cases[:MOST_LISTED]:
            name, *details = wording.case_lines(case)
            yield from (f"- {name}", *(f"  {line}" for line in details))
        yield from _rest(cases)
    if commands := wording.flaky_commands(report):
        yield f"Flaky ({len(commands):,}). To propose their quarantine:"
        yield from (f"  {command}" for command in commands[:MOST_LISTED])
        yield from _rest(commands)
    groups = wording.group_rows(report)
    rows = [*wording.figure_rows(report), *groups[:MOST_LISTED]]
    width = min(40, max(len(name) for name, _ in rows))
    yield from (f"{name:<{width}}  {value}" for name, value in rows)
    yield from _rest(groups)
    remarks = [*wording.comparison_lines(report.baseline)] if report.baseline else []
    remarks += [*report.notes, *[wording.QUOTE_HINT] * bool(report.failed and not report.quoted)]
    yield from (*remarks, "") if remarks else ()
    outcome = wording.OUTCOME_WORDS[report.outcome]
    yield f"{outcome}: {wording.subject(report)}, {wording.counts_line(report)}."
    yield from (f"  {reason}" for reason in report.reasons)


def _rest(listed: Sequence[object]) -> Iterator[str]:
    if len(listed) > MOST_LISTED:
        yield f"  And {len(listed) - MOST_LISTED:,} more, which --report lists."
    yield ""
