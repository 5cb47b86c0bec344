"""Exports a release as another tool's file, and reports what that tool will not check."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from curation.checks.base import Check
from curation.checks.registry import TITLES
from curation.disk import write_whole
from curation.errors import BadInput
from curation.golden.exporters import (
    behavtest,
    deepeval,
    inspect_ai,
    langfuse,
    promptfoo,
    pydantic_evals,
    ragas,
    table,
)
from curation.golden.exporters.base import Converted, PortableCase, Tool
from curation.golden.exporters.graded import NEEDING_A_MODEL, in_words
from curation.golden.releases.files import CASES_FILE, MANIFEST_FILE
from curation.golden.releases.loader import Release, load_release
from curation.model.plurals import counted, some_of
from curation.model.record import Record

TOOLS = {
    "promptfoo": promptfoo.TOOL,
    "deepeval": deepeval.TOOL,
    "inspect": inspect_ai.TOOL,
    "pydantic-evals": pydantic_evals.TOOL,
    "langfuse": langfuse.TOOL,
    "ragas": ragas.TOOL,
    "behavtest": behavtest.TOOL,
    "csv": table.TOOL,
}
_MAX_NAMED = 5


class NotExpressed(Record):
    """A check for which the tool has no assertion. `check` says it in words."""

    case: str
    type: str
    check: str
    critical: bool

    @classmethod
    def of(cls, case: str, check: Check) -> Self:
        return cls(case=case, type=check.type, check=check.describe(), critical=check.critical)


class ExportReport(Record):
    """`unchecked` names the cases none of whose checks is expressed.

    `cannot_pass` names those that fail in the tool on any output, and `without` the types of check
    that the user chose to leave out. `advisory` names the cases with an unproven criterion.
    `not_played` names the cases that have a recording. `model_graded` holds the checks that the
    tool's own model decides, for want of an assertion. They are not among `not_expressed`.
    `needs_model` names the cases that ask that model about those or about a criterion.
    """

    tool: str
    set: str
    version: int
    cases: int
    quarantined: int
    erased: int
    not_expressed: tuple[NotExpressed, ...]
    unchecked: tuple[str, ...]
    cannot_pass: tuple[str, ...]
    without: tuple[str, ...]
    advisory: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()
    model_graded: tuple[NotExpressed, ...] = ()
    needs_model: tuple[str, ...] = ()


@dataclass(frozen=True)
class Export:
    content: bytes
    report: ExportReport


def export_to_file(
    path: Path, tool: str, output: Path, without: Iterable[str] = ()
) -> ExportReport:
    """Export to a file atomically: it is written completely or left as it was."""
    _tool(tool, output.suffix)
    target = Path(os.path.realpath(output))
    _refuse_unfit_target(target)
    export = export_release(load_release(path), tool, output.suffix, without)
    write_whole(target, export.content)
    return export.report


def export_release(release: Release, tool: str, suffix: str, without: Iterable[str] = ()) -> Export:
    """Export the active cases. The same release always gives the same bytes."""
    target, suffix = _tool(tool, suffix), suffix.lower()
    if not release.cases:
        raise BadInput(
            f"{release.name} v{release.version} has no active case, so there is nothing to export. "
            "Restore or add one, and release again."
        )
    types = _types_in(release, without)
    portables = {c.id: PortableCase(c, release, suffix, types) for c in release.cases}
    made = {case: _convert(target, each) for case, each in portables.items()}
    converted = {case: each for case, (each, _) in made.items()}
    incomplete = (case for case, each in converted.items() if each.unchecked or each.left_out)
    report = ExportReport(
        tool=tool,
        set=release.name,
        version=release.version,
        cases=len(converted),
        quarantined=len(release.quarantined),
        erased=len(release.erased),
        not_expressed=tuple(
            NotExpressed.of(case, check)
            for case, each in converted.items()
            for check in each.left_out
        ),
        unchecked=tuple(case for case, each in converted.items() if each.unchecked),
        cannot_pass=() if target.if_unchecked else tuple(incomplete),
        without=tuple(sorted(types)),
        advisory=() if "criterion" in types else _with_advisory_criteria(release),
        not_played=tuple(case.id for case in release.cases if case.recording),
        model_graded=tuple(
            NotExpressed.of(case, check) for case, (_, graded) in made.items() for check in graded
        ),
        needs_model=tuple(case for case, each in portables.items() if _needs_model(target, each)),
    )
    records = [each.record for each in converted.values()]
    return Export(target.formats[suffix](release, records).encode(), report)


def _convert(tool: Tool, portable: PortableCase) -> tuple[Converted, tuple[Check, ...]]:
    """The case, and the checks left to the tool's model, if the case needs that model anyway."""
    plain = tool.convert(portable)
    if not _needs_model(tool, portable):
        return plain, ()
    graded = tuple(filter(in_words, plain.left_out))
    return (tool.convert(replace(portable, graded=graded)) if graded else plain), graded


def _needs_model(tool: Tool, portable: PortableCase) -> bool:
    return not tool.if_unchecked and any(each.type in NEEDING_A_MODEL for each in portable.checks)


def _with_advisory_criteria(release: Release) -> tuple[str, ...]:
    return tuple(
        case.id
        for case in release.cases
        for criteria in [case.criteria(release.shared_checks)]
        if any(release.proof(case, each).standing != "proven" for each in criteria)
    )


def warnings_of(report: ExportReport) -> Iterator[str]:
    """Lines that say what the tool will not check. They contain users' case ids."""
    tool = TOOLS[report.tool]
    if report.model_graded:
        yield (
            f"{tool.title} has no assertion for these checks, so its own model grades them. "
            "It may pass what the gate fails, or fail what the gate passes:"
        )
        yield from _by_kind(report.model_graded)
    if report.needs_model and tool.if_graded:
        cases = some_of(list(report.needs_model), _MAX_NAMED)
        yield f"{tool.title} asks its own model about {cases}. {tool.if_graded}"
    if report.not_expressed:
        yield f"This {tool.title} file cannot express these checks:"
        yield from _by_kind(report.not_expressed)
    if report.advisory:
        yield (
            "These cases have criteria that are only advisory in the gate, and the file does not "
            f"mark them: {some_of(list(report.advisory), _MAX_NAMED)}."
        )
    if report.not_played and report.tool != "csv":
        yield (
            f"{tool.title} does not play recorded turns or tool results, so your agent must get "
            f"its own in {some_of(list(report.not_played), _MAX_NAMED)}."
        )
    if report.cannot_pass:
        yield (
            f"{len(report.cannot_pass):,} of {counted(report.cases, 'case')} cannot be fully "
            f"checked in {tool.title}, and will fail there on any output: "
            f"{some_of(list(report.cannot_pass), _MAX_NAMED)}."
        )
    elif report.unchecked:
        yield (
            f"No check is expressed in {some_of(list(report.unchecked), _MAX_NAMED)}. "
            f"Such a case {tool.if_unchecked}."
        )


def _by_kind(checks: Iterable[NotExpressed]) -> Iterator[str]:
    cases_by_kind: dict[str, dict[str, None]] = defaultdict(dict)
    for each in checks:
        kind = f"{TITLES[each.type]} ({each.type}{', critical' * each.critical})"
        cases_by_kind[kind][each.case] = None
    for kind, cases in cases_by_kind.items():
        yield f"  {kind}: {some_of(list(cases), _MAX_NAMED)}"


def _types_in(release: Release, named: Iterable[str]) -> frozenset[str]:
    types = frozenset(named)
    shared = release.shared_checks
    present = {check.type for case in release.cases for check in case.all_checks(shared)}
    if absent := types - present:
        raise BadInput(
            f"No case has a check of the type {', '.join(sorted(absent))}. "
            f"This release has {', '.join(sorted(present))}."
        )
    return types


def _tool(name: str, suffix: str) -> Tool:
    if name not in TOOLS:
        raise BadInput(f"There is no export to {name}. Choose among {', '.join(TOOLS)}.")
    if suffix.lower() not in (formats := TOOLS[name].formats):
        raise BadInput(f"For {name}, end the file's name in one of {', '.join(formats)}.")
    return TOOLS[name]


def _refuse_unfit_target(target: Path) -> None:
    if target.exists() and not target.is_file():
        raise BadInput(f"{target} is not a file. Name the file to write.")
    pair = (CASES_FILE, MANIFEST_FILE)
    if target.name.lower() in pair and all(target.with_name(name).exists() for name in pair):
        raise BadInput(f"{target} belongs to a release, which never changes. Name another file.")
