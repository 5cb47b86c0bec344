"""Gate runs in the workspace: loading reports, listing them and comparing two."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from curation.errors import NotFound
from curation.gate.deciding import Limits
from curation.gate.reporting import against
from curation.golden.loading import Release, load_release
from curation.golden.release_files import version_folder
from curation.model.digests import keyed_digest
from curation.model.run_report import CaseResult, RunReport, RunSummary, StoredRun
from curation.store import runs as stored
from curation.store.conversations import with_text
from curation.store.people import register_person
from curation.store.proposals import find_set, get_set
from curation.store.schema import Transaction
from curation.workspace.context import Context, needs
from curation.workspace.releasing import finished_releases, set_folder


@dataclass(frozen=True)
class AddedRun:
    """`added` is false where the same report was loaded before."""

    number: int
    added: bool


@dataclass(frozen=True)
class ComparedRuns:
    """`later` is compared with `earlier`, whatever baseline it was gated against."""

    earlier: RunReport
    later: RunReport

    def differing(self) -> list[tuple[CaseResult | None, CaseResult]]:
        """The cases that do not simply pass in both, those that got worse first."""
        before = {each.id: each for each in self.earlier.cases}
        shown = (
            each
            for each in self.later.cases
            if each.change and (each.change, each.status) != ("same", "passed")
        )
        ordered = sorted(shown, key=lambda each: _WORST_FIRST.index(each.change or "same"))
        return [(before.get(each.id), each) for each in ordered]


_WORST_FIRST = ("newly_failing", "worse", "unknown", "fixed", "better", "same", "changed", "new")


@needs("curator")
def add_runs(context: Context, reports: Sequence[RunReport]) -> list[AddedRun]:
    """All or none. Cases that have been erased since are left out, so a report brings none back."""
    with context.database.reading() as tx:
        for report in reports:
            refuse_unknown_release(tx, report.set, report.release_digest)
    redacted = [[_redacted(context, case) for case in report.cases] for report in reports]
    # An erasure rewrites releases under the write lock, so none can come in between.
    with context.database.writing() as tx:
        return [_add(context, tx, *each) for each in zip(reports, redacted, strict=True)]


def _add(
    context: Context, tx: Transaction, report: RunReport, cases: Sequence[CaseResult]
) -> AddedRun:
    digest = keyed_digest(context.key, "run", report.summary().model_dump_json())
    if number := stored.find_run(tx, digest):
        return AddedRun(number, added=False)
    standing = _standing(context, tx, report)
    kept = report.model_copy(update={"cases": tuple(c for c in cases if c.id in standing)})
    by = register_person(tx, context.actor)
    return AddedRun(stored.add_run(tx, kept, digest, by=by, at=context.now()), added=True)


@needs("curator")
def list_runs(context: Context, set_name: str | None = None) -> list[StoredRun]:
    """Oldest first."""
    with context.database.reading() as tx:
        return stored.all_runs(tx, set_name)


@needs("curator")
def run_report(context: Context, number: int) -> RunReport:
    with context.database.reading() as tx:
        return stored.get_report(tx, number)


@needs("curator")
def compare_runs(context: Context, earlier: int, later: int) -> ComparedRuns:
    baseline = run_report(context, earlier)
    return ComparedRuns(baseline, against(baseline, run_report(context, later), Limits()))


def release_of(context: Context, tx: Transaction, run: RunSummary) -> Release:
    golden_set = get_set(tx, run.set)
    return load_release(version_folder(set_folder(context, golden_set), run.version))


def refuse_unknown_release(tx: Transaction, set_name: str, digest: str) -> None:
    golden_set = find_set(tx, set_name)
    releases = finished_releases(tx, golden_set) if golden_set else []
    if digest not in (each.digest for each in releases):
        raise NotFound(
            f"This workspace did not make that release of {set_name}. "
            "Name the workspace that did with --workspace."
        )


def _standing(context: Context, tx: Transaction, report: RunReport) -> Collection[str]:
    if report.queue:
        return with_text(tx, (each.id for each in report.cases))
    release = release_of(context, tx, report)
    tombstones = (each.id for each in report.cases if each.status == "erased")
    return {*(case.id for case in (*release.cases, *release.quarantined)), *tombstones}


def _redacted(context: Context, case: CaseResult) -> CaseResult:
    """A job without the workspace redacts by default settings, and the team's may remove more."""
    if case.quote is None:
        return case
    return case.with_texts(context.redactor.redact_texts(case.texts()))
