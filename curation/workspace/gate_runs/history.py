"""Gate runs in the workspace: loading reports, listing them and comparing two."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curation.errors import NotFound
from curation.gate.comparison import with_baseline
from curation.golden.releases.files import version_folder
from curation.golden.releases.loader import Release, load_release
from curation.model.digests import keyed_digest
from curation.model.run_report import CaseResult, Change, RunReport, RunSummary, StoredRun
from curation.store import gate_runs as stored
from curation.store.access.people import register_person
from curation.store.conversations.records import with_text
from curation.store.db.schema import Transaction
from curation.store.golden.proposals import find_set, get_set
from curation.store.queues.records import present_name
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.releases import finished_releases, set_folder
from curation.workspace.redaction.removed_text import removed_near

_WORST_FIRST = (
    *("newly_failing", "worse", "unknown", None),
    *("fixed", "better", "same", "changed", "new"),
)


@dataclass(frozen=True)
class AddedRun:
    """A loaded report's run number. `added` is false if it was loaded before."""

    number: int
    added: bool


class ComparedCase(NamedTuple):
    """One case in two runs. A side is None if that run did not have the case."""

    id: str
    before: CaseResult | None
    after: CaseResult | None

    @property
    def change(self) -> Change | None:
        """How the case changed, or None if the later run did not test it."""
        return self.after.change if self.after else None

    @property
    def passed_in_both(self) -> bool:
        sides = (self.before, self.after)
        return self.change == "same" and all(each and each.status == "passed" for each in sides)


@dataclass(frozen=True)
class ComparedRuns:
    """Two runs. `later` is compared with `earlier`, and not with its original baseline."""

    earlier: RunReport
    later: RunReport

    def differing(self) -> list[ComparedCase]:
        """Every case of either run that did not simply pass in both, those that got worse first."""
        before = {each.id: each for each in self.earlier.cases}
        after = {each.id: each for each in self.later.cases}
        cases = (ComparedCase(name, before.get(name), after.get(name)) for name in after | before)
        shown = (each for each in cases if not each.passed_in_both)
        return sorted(shown, key=lambda each: _WORST_FIRST.index(each.change))

    @property
    def erased_results(self) -> int:
        return self.earlier.erased_results + self.later.erased_results


@needs("curator")
def add_runs(context: Context, reports: Sequence[RunReport]) -> list[AddedRun]:
    """Store all the reports or none. Erased cases are left out, so a report restores none."""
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
    unerased = _unerased_ids(context, tx, report)
    cleared = _without_removed(context, tx, [each for each in cases if each.id in unerased])
    kept = report.model_copy(update={"cases": tuple(cleared)})
    by = register_person(tx, context.actor)
    return AddedRun(stored.add_run(tx, kept, digest, by=by, at=context.now()), added=True)


@needs("curator")
def list_runs(context: Context, set_name: str | None = None) -> list[StoredRun]:
    """The stored runs, oldest first."""
    with context.database.reading() as tx:
        return [_under_present_name(tx, run) for run in stored.all_runs(tx, set_name)]


def _under_present_name(tx: Transaction, run: StoredRun) -> StoredRun:
    """Keep a queue's replays from before and after its renaming in one series."""
    if run.summary.queue is None:
        return run
    summary = run.summary.model_copy(update={"queue": present_name(tx, run.summary.queue)})
    return run.model_copy(update={"summary": summary})


@needs("curator")
def run_report(context: Context, number: int) -> RunReport:
    with context.database.reading() as tx:
        return stored.get_report(tx, number)


@needs("curator")
def compare_runs(context: Context, earlier: int, later: int) -> ComparedRuns:
    baseline = run_report(context, earlier)
    return ComparedRuns(baseline, with_baseline(baseline, run_report(context, later)))


def release_of(context: Context, tx: Transaction, run: RunSummary) -> Release:
    golden_set = get_set(tx, run.set)
    return load_release(version_folder(set_folder(context, golden_set), run.version))


def refuse_unknown_release(tx: Transaction, set_name: str, digest: str) -> None:
    golden_set = find_set(tx, set_name)
    releases = finished_releases(tx, golden_set) if golden_set else []
    if digest not in (each.digest for each in releases):
        raise NotFound(
            f"This workspace did not make that release of {set_name}.",
            hint="Name the workspace that did with --workspace.",
        )


def _unerased_ids(context: Context, tx: Transaction, report: RunReport) -> Collection[str]:
    if report.queue:
        return with_text(tx, (each.id for each in report.cases))
    release = release_of(context, tx, report)
    tombstones = (each.id for each in report.cases if each.status == "erased")
    return {*(case.id for case in (*release.cases, *release.quarantined)), *tombstones}


def _without_removed(
    context: Context, tx: Transaction, cases: Sequence[CaseResult]
) -> Iterator[CaseResult]:
    """The results without text that a confirmed mark removed after the report was written."""
    origins = {each.conversation for each in cases if each.conversation}
    removed = removed_near(context.key, tx, origins)
    for case in cases:
        texts = [*map(removed.removed_from_text, case.texts())]
        yield case if texts == [*case.texts()] else case.with_texts(texts)


def _redacted(context: Context, case: CaseResult) -> CaseResult:
    """Redact a result again. CI may have used default settings, and the team's may be stricter."""
    if case.quote is None:
        return case
    return case.with_texts(context.redactor.redact_texts(case.texts()))
