"""A report as text for people: for the terminal, and as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from curation.gate.reports import wording
from curation.gate.reports.wording import MAX_LISTED
from curation.model.run_report import RunReport


def report_text(report: RunReport) -> str:
    """For the terminal. The outcome comes last, where a CI log ends."""
    # A CI runner obeys `##[` anywhere in a line, and `::` at its start, where no case's text is.
    return "\n".join(_lines(report)).replace("##[", "## [").replace("##vso[", "## vso[")


def _lines(report: RunReport) -> Iterator[str]:
    for title, cases in wording.sections(report):
        yield f"{title} ({len(cases):,})"
        for case in cases[:MAX_LISTED]:
            name, *details = wording.case_lines(case)
            yield from (f"- {name}", *(f"  {line}" for line in details))
        yield from _rest(cases)
    if commands := wording.flaky_commands(report):
        yield f"Flaky ({len(commands):,}). To propose their quarantine:"
        yield from (f"  {command}" for command in commands[:MAX_LISTED])
        yield from _rest(commands)
    groups = wording.group_rows(report)
    rows = [*wording.figure_rows(report), *groups[:MAX_LISTED]]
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
    if len(listed) > MAX_LISTED:
        yield f"  And {len(listed) - MAX_LISTED:,} more, which --report lists."
    yield ""


# GitHub refuses a comment of over 65,536 characters.
_ROOM_FOR_CASES = 40_000
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def report_markdown(report: RunReport) -> str:
    """For a pull request. Users' text appears only as code, where no link or mention works."""
    return _UNPRINTABLE.sub("\ufffd", "\n\n".join(_blocks(report))) + "\n"


def _blocks(report: RunReport) -> Iterator[str]:
    yield f"## {wording.OUTCOME_WORDS[report.outcome]}: {_code(wording.subject(report))}"
    yield wording.counts_line(report).capitalize() + "."
    if report.reasons:
        yield _fenced(report.reasons)
    yield from _cases(report)
    if commands := wording.flaky_commands(report):
        yield f"### Flaky ({len(commands):,})\n\nTo propose their quarantine:"
        yield _fenced(commands[:MAX_LISTED])
    yield "### Figures"
    yield _table("Figure", wording.figure_rows(report))
    if groups := wording.group_rows(report):
        yield _table("Pass rate, lowest first", groups[:MAX_LISTED])
    if report.baseline:
        yield "### Against the baseline"
        yield _fenced(wording.comparison_lines(report.baseline))
    if report.notes:
        yield _fenced(report.notes)
    marks = [f"{name}={value}" for name, value in report.run_tags.items()]
    if marks := [*([f"commit {report.commit[:12]}"] if report.commit else []), *marks]:
        yield " ".join(map(_code, marks))


def _cases(report: RunReport) -> Iterator[str]:
    room = _ROOM_FOR_CASES
    for title, cases in wording.sections(report):
        yield f"### {title} ({len(cases):,})"
        shown = []
        for case in cases[:MAX_LISTED]:
            text = "\n".join(wording.case_lines(case))
            if (room := room - len(text)) >= 0:
                shown.append(text)
        if shown:
            yield _fenced(shown)
        if rest := len(cases) - len(shown):
            yield f"And {rest:,} more, which the JSON report lists."


def _table(title: str, rows: Iterable[tuple[str, str]]) -> str:
    cells = ([_code(cell).replace("|", "\\|") for cell in row] for row in rows)
    lines = (f"| {name} | {value} |" for name, value in cells)
    return "\n".join([f"| {title} | Value (95% interval) |", "|---|---|", *lines])


def _ticks(text: str, fewest: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(fewest, longest + 1)


def _code(text: str) -> str:
    line = wording.one_line(text)
    ticks, space = _ticks(line, 1), " " * ("`" in line)
    return f"{ticks}{space}{line}{space}{ticks}"


def _fenced(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"
