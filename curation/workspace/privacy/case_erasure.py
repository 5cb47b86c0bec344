"""Erases text from proposals, cases and the workspace's releases.

It works under the write lock, and changes the files before the commit. So no release can be written
in between, and after a crash the same call finishes the work. The caller then calls
`purge_deleted` once.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from curation.golden.cases.changes import parsed
from curation.golden.cases.quotations import ErasedWords
from curation.golden.releases.files import remove_leftovers, version_folder, versions_in
from curation.golden.releases.tombstones import ErasureScope, ReleaseFiles
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.privacy import ERASED_TEXT
from curation.model.proposal import RULES_ID, Decision, Erasure, StoredChange, proposal_id
from curation.store.access.people import register_person
from curation.store.conversations.records import get_conversations
from curation.store.db.schema import Transaction
from curation.store.golden.proposals import (
    all_sets,
    append_decision,
    append_revision,
    changes_of,
    get_proposals,
)
from curation.store.privacy import case_erasure as stored
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.releases import RELEASES_FOLDER

Rewrite = Callable[[str], str]


@dataclass(frozen=True)
class GoldenTraces:
    """What an erasure touches: proposals by id, approved cases as (set, id), and releases."""

    proposals: list[str]
    cases: list[tuple[str, str]]
    releases: list[Path]


@needs("admin")
def golden_traces(
    context: Context, conversation_ids: Collection[str], *, keep_approved: bool = False
) -> GoldenTraces:
    """List what a `GoldenErasure` would clear."""
    with context.database.reading() as tx:
        plan = _plan(tx, frozenset(conversation_ids), keep_approved)
        return _traces(context, tx, plan)


class GoldenErasure:
    """Clears every proposal, case revision and release that derives from some conversations.

    With `keep_approved`, for a retention rule, approved cases and releases stay as they are.
    Make it while the conversations are still stored, since it looks for their words in reasons.
    """

    def __init__(self, tx: Transaction, ids: Collection[str], *, keep_approved: bool) -> None:
        self._tx, self._ids, self._keep_approved = tx, ids, keep_approved
        self._plan = _plan(tx, frozenset(ids), keep_approved)
        self._shared = _shared_proposals(tx, self._plan, frozenset(ids))

    def carry_out(self, context: Context) -> GoldenTraces:
        traces = _traces(context, self._tx, self._plan)
        _carry_out(context, self._tx, self._plan, self._shared)
        if not self._keep_approved:
            stored.remember_erased(self._tx, self._ids)
        return traces


@needs("curator")
def remove_from_golden(context: Context, rewrite: Rewrite) -> GoldenTraces:
    """Take a value out of every unapproved case, reason and comment.

    An open proposal gets a new revision, so it must be read again. An approved case changes only by
    proposal or erasure, so the result lists the cases and releases that still quote the value.
    """
    with context.database.writing() as tx:
        quoting = _quoting(tx, rewrite)
        drafts = [(change, line) for change, line in quoting if not change.approved]
        broken = [change for change, line in drafts if not _rewrite(tx, change, line, rewrite)]
        stored.erase_changes(tx, (change.id for change in broken), _erasure(context, tx))
        touched = stored.rewrite_remarks(tx, rewrite) | {change.proposal for change, _ in drafts}
        _reopen(context, tx, touched)
        left = _Plan([change for change, _ in quoting if change.approved], touched, rewrite=rewrite)
        return _traces(context, tx, left)


@needs("admin")
def erase_quoting_cases(context: Context, rewrite: Rewrite) -> GoldenTraces:
    """Erase every case revision that quotes a value, by tombstone where it was released."""
    with context.database.writing() as tx:
        traces = erase_quoting_in(context, tx, rewrite)
        record_event(context, tx, "erasure.cases", "", counted(len(traces.cases), "approved case"))
    return traces


def erase_quoting_in(context: Context, tx: Transaction, rewrite: Rewrite) -> GoldenTraces:
    changes = [change for change, _ in _quoting(tx, rewrite) if change.case_id != RULES_ID]
    plan = _Plan(changes, {change.proposal for change in changes}, rewrite=rewrite)
    traces = _traces(context, tx, plan)
    # Only the value is personal, so a reason that also covers other cases loses just the value.
    _carry_out(context, tx, plan, dict.fromkeys(_shared_proposals(tx, plan, ()), rewrite))
    return traces


@dataclass(frozen=True)
class _Plan:
    """The changes to erase, and the proposals whose reasons and comments may quote them."""

    changes: Sequence[StoredChange]
    proposals: set[int]
    conversations: frozenset[str] = frozenset()
    rewrite: Rewrite = str

    def must_erase(self, line: str) -> bool:
        if self.conversations and '"conversation": ' in line:
            return _source_of(line) in self.conversations
        return self.rewrite(line) != line


def _plan(tx: Transaction, conversation_ids: frozenset[str], keep_approved: bool) -> _Plan:
    changes = stored.changes_from(tx, conversation_ids)
    numbers = stored.proposals_citing(tx, conversation_ids)
    if not keep_approved:
        return _Plan(changes, numbers | {each.proposal for each in changes}, conversation_ids)
    kept = {(each.set_id, each.case_id) for each in changes if each.approved}
    changes = [each for each in changes if (each.set_id, each.case_id) not in kept]
    touched = get_proposals(tx, numbers | {each.proposal for each in changes})
    return _Plan(changes, {each.number for each in touched if each.status != "approved"})


def _shared_proposals(
    tx: Transaction, plan: _Plan, conversation_ids: Collection[str]
) -> dict[int, Rewrite]:
    """Find the proposals that keep other cases, each with a function that cleans its remarks."""
    doomed, shared = {change.id for change in plan.changes}, dict[int, Rewrite]()
    for proposal in get_proposals(tx, plan.proposals):
        lines = stored.lines_in_proposal(tx, proposal.number)
        erased = [json.loads(line) for change, line in lines if change.id in doomed]
        if staying := [json.loads(line) for change, line in lines if change.id not in doomed]:
            cited = {each for revision in proposal.revisions for each in revision.evidence}
            ids = (cited | stored.origins_in_proposal(tx, proposal.number)) & {*conversation_ids}
            said = [each.as_json() for each in get_conversations(tx, ids).values()]
            if not (erased or said):
                continue  # Nothing is left to tell which of its words came from what it cites.
            ids |= {change.case_id for change, _ in lines if change.id in doomed}
            shared[proposal.number] = ErasedWords([*erased, *said], staying, ids).removed_from
    return shared


def _source_of(line: str) -> object:
    try:
        return json.loads(line)["source"]["conversation"]
    except (ValueError, KeyError, TypeError):
        return None


def _traces(context: Context, tx: Transaction, plan: _Plan) -> GoldenTraces:
    names = {each.id: each.name for each in all_sets(tx)}
    return GoldenTraces(
        proposals=[proposal_id(number) for number in sorted(plan.proposals)],
        cases=sorted({(names[c.set_id], c.case_id) for c in plan.changes if c.approved}),
        releases=[
            files.folder
            for files, doomed in _releases(context, tx, plan)
            if files.is_affected(doomed)
        ],
    )


def _carry_out(
    context: Context, tx: Transaction, plan: _Plan, shared: Mapping[int, Rewrite]
) -> None:
    erasure = _erasure(context, tx)
    stored.erase_changes(tx, (change.id for change in plan.changes), erasure)
    stored.rewrite_remarks(tx, lambda text: ERASED_TEXT, plan.proposals - shared.keys())
    for number, rewrite in shared.items():
        stored.rewrite_remarks(tx, rewrite, [number])
    by_id = {proposal_id(number): rewrite for number, rewrite in shared.items()}
    _reopen(context, tx, plan.proposals)
    for folder in _set_folders(context):
        remove_leftovers(folder)
    for files, doomed in _releases(context, tx, plan):
        files.erase(replace(doomed, shared=by_id), erasure)


def _releases(
    context: Context, tx: Transaction, plan: _Plan
) -> Iterator[tuple[ReleaseFiles, ErasureScope]]:
    names = {each.id: name_key(each.name) for each in all_sets(tx)}
    cases: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for change in plan.changes:
        if change.approved:
            cases[names[change.set_id]][change.case_id].add(proposal_id(change.proposal))
    silenced = {proposal_id(number) for number in plan.proposals}
    for folder in _set_folders(context):
        own = dict(cases[name_key(folder.name)])
        doomed = ErasureScope(own, plan.must_erase, plan.conversations, silenced, plan.rewrite)
        for version in versions_in(folder):
            yield ReleaseFiles(version_folder(folder, version)), doomed


def _set_folders(context: Context) -> list[Path]:
    return sorted(each for each in (context.folder / RELEASES_FOLDER).glob("*") if each.is_dir())


def _erasure(context: Context, tx: Transaction) -> Erasure:
    return Erasure(by=register_person(tx, context.actor), at=context.now())


def _reopen(context: Context, tx: Transaction, numbers: Collection[int]) -> None:
    """Give each changed open proposal a new revision, since it is not what anyone was shown."""
    for proposal in get_proposals(tx, numbers):
        if proposal.decision:
            continue
        latest, at = proposal.latest, context.now()
        if changes := changes_of(tx, proposal):
            revision = latest.model_copy(
                update={"number": latest.number + 1, "author": None, "at": at}
            )
            append_revision(tx, proposal.number, revision, changes, signed_in=False)
        else:
            by = register_person(tx, context.actor)
            closed = Decision(outcome="erased", revision=latest.number, by=by, at=at)
            append_decision(tx, proposal, closed)


def _quoting(tx: Transaction, rewrite: Rewrite) -> list[tuple[StoredChange, str]]:
    return [(each, line) for each, line in stored.changes_with_text(tx) if rewrite(line) != line]


def _rewrite(tx: Transaction, change: StoredChange, line: str, rewrite: Rewrite) -> bool:
    """Rewrite a case. Return False if that breaks it, as when the value was in its id."""
    try:
        case = parsed(change.case_id, rewrite(line))
    except ValueError:
        return False
    if getattr(case, "id", RULES_ID) != change.case_id:
        return False
    stored.replace_line(tx, change.id, case.as_line())
    return True
