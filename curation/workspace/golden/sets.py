"""Reading golden sets, their cases' histories and their proposals."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curation.golden.case import Case, SetRules
from curation.golden.cases.coverage import Coverage, coverage_of
from curation.golden.releases.differences import (
    FieldChange,
    ReleaseDiff,
    diff_releases,
    field_changes,
    line_changes,
)
from curation.golden.releases.files import version_folder
from curation.golden.releases.loader import load_release
from curation.model.digests import digest_of
from curation.model.plurals import counted
from curation.model.proposal import (
    RULES_ID,
    CaseRevision,
    Change,
    Comment,
    GoldenSet,
    Proposal,
    proposal_number,
)
from curation.model.release import StoredRelease
from curation.store.conversations.records import with_text
from curation.store.db.schema import Transaction
from curation.store.golden import proposals as stored
from curation.store.golden.cases import (
    case_revisions_of,
    count_by_status,
    current_cases,
    erased_revision_ids,
    search_cases,
    stale_cases,
)
from curation.store.golden.releases import released_revision_ids
from curation.store.review.categories import find_category
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_edits import case_in, cases_in_force, live_revisions, rules_in
from curation.workspace.golden.grader import grader_settings
from curation.workspace.golden.held_cases import releasable
from curation.workspace.golden.releases import finished_releases, set_folder, unreleased_proposals
from curation.workspace.review.blindness import note_exposure
from curation.workspace.review.categories import list_categories

_ALWAYS_SHOWN = ("model", "address")


@dataclass(frozen=True)
class SetSummary:
    """A set's state. `counts` is by status, and `unreleased` counts approved proposals.

    `erased_in` counts erased cases by release version. The `held` cases quote marked text.
    `release_due` means that a release made now would not have the last one's cases, and
    `digest` identifies what it would have.
    """

    name: str
    counts: dict[str, int]
    rules: SetRules
    rules_revision: CaseRevision | None
    open_proposals: int
    unreleased: int
    releases: list[StoredRelease]
    folder: Path
    erased_in: dict[int, int]
    held: list[str]
    release_due: bool
    digest: str

    def release_folder(self, version: int) -> Path:
        return version_folder(self.folder, version)

    def cases_in(self, release: StoredRelease) -> str:
        """The number of cases that a release still has, in words."""
        erased = self.erased_in.get(release.version, 0)
        return counted(release.cases - erased, "case") + f" and {erased:,} erased" * bool(erased)

    @property
    def why_due(self) -> str:
        """Why the last release must be replaced, apart from new approvals. Usually empty."""
        if not (self.release_due and self.releases):
            return ""
        last = self.releases[-1].version
        if erased := self.erased_in.get(last):
            return (
                f"A new release is due: erasure took {counted(erased, 'case')} out of v{last}, "
                "and a gate on it cannot pass."
            )
        return "" if self.unreleased else f"A new release is due: the cases differ from v{last}'s."


@dataclass(frozen=True)
class ShownChange:
    change: Change
    fields: list[FieldChange]
    stale: bool


@dataclass(frozen=True)
class ShownProposal:
    """A proposal with one page of its `total` changes. Approve `proposal.latest.number`."""

    proposal: Proposal
    total: int
    changes: list[ShownChange]
    stale: list[str]
    comments: list[Comment]


@dataclass(frozen=True)
class HistoryStep:
    revision: CaseRevision
    proposal: Proposal
    fields: list[FieldChange]


@needs("curator")
def list_sets(context: Context) -> list[SetSummary]:
    with context.database.reading() as tx:
        return [_summary(context, tx, each) for each in stored.all_sets(tx)]


@needs("curator")
def set_names(context: Context) -> list[str]:
    with context.database.reading() as tx:
        return [each.name for each in stored.all_sets(tx)]


@needs("curator")
def describe_set(context: Context, set_name: str) -> SetSummary:
    with context.database.reading() as tx:
        return _summary(context, tx, stored.get_set(tx, set_name))


def _summary(context: Context, tx: Transaction, golden_set: GoldenSet) -> SetSummary:
    rules = current_cases(tx, golden_set, [RULES_ID])
    releases, erased = finished_releases(tx, golden_set), erased_revision_ids(tx, golden_set)
    inspected = releases if erased else releases[-1:]
    released = {r.version: released_revision_ids(tx, golden_set, r.version) for r in inspected}
    current, held = releasable(context.key, tx, golden_set)
    return SetSummary(
        name=golden_set.name,
        counts=count_by_status(tx, golden_set),
        rules=rules_in(rules),
        rules_revision=rules.get(RULES_ID),
        open_proposals=len(stored.list_proposals(tx, golden_set, only_open=True)),
        unreleased=len(unreleased_proposals(tx, golden_set)),
        releases=releases,
        folder=set_folder(context, golden_set),
        erased_in={version: len(erased.intersection(ids)) for version, ids in released.items()},
        held=held,
        release_due=current != (released[releases[-1].version] if releases else []),
        digest=digest_of(current),
    )


@needs("curator")
def find_cases(
    context: Context,
    set_name: str,
    *,
    text: str = "",
    status: str = "",
    offset: int = 0,
    limit: int = 50,
) -> tuple[int, list[CaseRevision]]:
    """How many match, and one page of them. For a list that shows no answers from review."""
    with context.database.reading() as tx:
        golden_set = stored.get_set(tx, set_name)
        return search_cases(tx, golden_set, text=text, status=status, offset=offset, limit=limit)


@needs("curator")
def approved_cases(
    context: Context, set_name: str, ids: Sequence[str] = (), *, tags: Collection[str] = ()
) -> list[Case]:
    """The named cases, or else all that are not retired or erased. `tags` match if any does."""
    found = cases_in_force(context, set_name, ids or None)
    named = [found[each] for each in dict.fromkeys(ids)] or live_revisions(found)
    pairs = [(case_in(each), each.line) for each in named]
    chosen = [(case, line) for case, line in pairs if not tags or set(tags) & set(case.tags)]
    note_answers_shown(context, (line for _, line in chosen))
    return [case for case, _ in chosen]


@needs("curator")
def case_history(context: Context, set_name: str, case_id: str) -> list[HistoryStep]:
    """Every approved change to a case, oldest first."""
    cases_in_force(context, set_name, [case_id])
    with context.database.reading() as tx:
        revisions = case_revisions_of(tx, stored.get_set(tx, set_name), [case_id])
        behind = {p.number: p for p in stored.get_proposals(tx, (r.proposal for r in revisions))}
    note_answers_shown(context, (each.line for each in revisions))
    before = [None, *(each.line for each in revisions)]
    return [
        HistoryStep(each, behind[each.proposal], line_changes(old, each.line) if each.line else [])
        for old, each in zip(before, revisions, strict=False)
    ]


@needs("curator")
def list_proposals(
    context: Context, set_name: str | None = None, *, only_open: bool = True
) -> list[Proposal]:
    """The proposals of one set or of all, oldest first."""
    with context.database.reading() as tx:
        golden_set = stored.get_set(tx, set_name) if set_name else None
        return stored.list_proposals(tx, golden_set, only_open=only_open)


@needs("curator")
def proposals_numbered(context: Context, numbers: Iterable[int]) -> list[Proposal]:
    with context.database.reading() as tx:
        return stored.get_proposals(tx, numbers)


@needs("curator")
def cases_proposed_in(context: Context, proposal: Proposal) -> list[Case]:
    """A proposal's active cases, for trying their checks. Callers show no reviewer's answer."""
    with context.database.reading() as tx:
        changes = stored.changes_of(tx, proposal)
    counted = (each for each in changes if each.case_id != RULES_ID and each.status == "active")
    return [Case.model_validate_json(each.line) for each in counted]


@needs("curator")
def show_proposal(
    context: Context, proposal_id: str, *, offset: int = 0, limit: int | None = None
) -> ShownProposal:
    """A proposal, with each change compared with the revision that it was written against."""
    with context.database.reading() as tx:
        proposal = stored.get_proposal(tx, proposal_number(proposal_id))
        changes = stored.changes_of(tx, proposal, offset=offset, limit=limit)
        history = case_revisions_of(tx, proposal.set, (c.case_id for c in changes if c.base))
        stale = [] if proposal.decision else stale_cases(tx, proposal)
        comments = stored.comments_on(tx, proposal)
    note_answers_shown(context, (change.line for change in changes))
    bases, overtaken = {(each.case_id, each.number): each.line for each in history}, set(stale)
    shown = [
        ShownChange(c, _fields(context, c, bases.get((c.case_id, c.base))), c.case_id in overtaken)
        for c in changes
    ]
    return ShownProposal(proposal, sum(proposal.actions.values()), shown, stale, comments)


def _fields(context: Context, change: Change, before: str | None) -> list[FieldChange]:
    """What changed. Where the grader did, that includes what its digest stands for."""
    fields = line_changes(before, change.line)
    if change.case_id != RULES_ID:
        return fields
    graders = [SetRules.model_validate_json(each or "{}").grader for each in (before, change.line)]
    if graders[0] == graders[1]:
        return fields
    old, new = (grader_settings(context, each) if each else {} for each in graders)
    # The approver lets cases be sent to this model at this address, whether or not both are new.
    old = {
        key: each for key, each in old.items() if key not in _ALWAYS_SHOWN or each != new.get(key)
    }
    return [*fields, *field_changes(old, new, "grader")]


@needs("curator")
def compare_releases(
    context: Context, set_name: str, first: int, second: int, *, shown: int
) -> ReleaseDiff:
    """Compare two releases, for a screen that shows the first `shown` changed cases."""
    summary = describe_set(context, set_name)
    old, new = (load_release(summary.release_folder(version)) for version in (first, second))
    found = diff_releases(old, new)
    ids = {each.id for each in found.changed[:shown]}
    note_answers_shown(context, (c.as_line() for c in (*new, *new.quarantined) if c.id in ids))
    return found


@needs("curator")
def taken_ids(context: Context, set_name: str, ids: Sequence[str]) -> list[str]:
    """The ids that an approved case or an open proposal already uses."""
    with context.database.reading() as tx:
        if (golden_set := stored.find_set(tx, set_name)) is None:
            return []
        taken = {each.case_id for each in current_cases(tx, golden_set, ids).values() if each.line}
        for proposal in stored.list_proposals(tx, golden_set, only_open=True):
            taken |= {change.case_id for change in stored.changes_of(tx, proposal)}
    return [case_id for case_id in ids if case_id in taken]


def note_answers_shown(context: Context, lines: Iterable[str | None]) -> None:
    """Record that the user has seen the reviewers' answers that promoted cases hold."""
    promoted = (json.loads(line) for line in lines if line and '"conversation": ' in line)
    if ids := {case.get("source", {}).get("conversation") for case in promoted} - {None}:
        with context.database.reading() as tx:
            still_stored = with_text(tx, ids)
        note_exposure(context, still_stored)


@needs("curator")
def set_coverage(context: Context, set_name: str) -> Coverage:
    """A set's coverage. It has only counts, so it reveals no reviewer's answers."""
    revisions = cases_in_force(context, set_name)
    active = (each.line for each in live_revisions(revisions) if each.status == "active")
    seen = {each.name: each.labels for each in list_categories(context) if not each.retired}
    with context.database.reading() as tx:

        @cache
        def present_name(name: str) -> str:
            category = find_category(tx, name)
            return category.name if category else name

        cases = (json.loads(line) for line in active if line)
        return coverage_of(cases, rules_in(revisions), seen, present_name)
