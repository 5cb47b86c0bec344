"""Proposals that are made from a set's own cases: a new status, a new policy, an old release."""

import json
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from curation.errors import BadInput, Conflict, GoldsiftError, NotFound
from curation.golden.case import Case, SetRules
from curation.model.proposal import RULES_ID, CaseRevision, Proposal, Status
from curation.store.golden.cases import current_cases, revisions_by_id
from curation.store.golden.proposals import find_set, get_set
from curation.store.golden.releases import released_revision_ids
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.proposals import ProposalRequest, propose
from curation.workspace.golden.releases import finished_releases

# Takes a case as JSON, and returns it as it should be, or None to leave it alone.
Migration = Callable[[dict[str, Any]], object]


@needs("curator")
def propose_status(
    context: Context, set_name: str, case_ids: Sequence[str], status: Status, why: ProposalRequest
) -> Proposal:
    """Quarantine, retire or restore cases. What they expect stays as it is."""
    seen = cases_in_force(context, set_name, case_ids)
    cases = [case_in(seen[case_id]) for case_id in dict.fromkeys(case_ids)]
    if already := [case.id for case in cases if case.status == status]:
        raise Conflict(f"Case {already[0]} is already {status}.")
    changed = [case.changed(status=status, quarantine_reason="") for case in cases]
    return propose(context, set_name, replace(why, cases=changed, seen=seen))


@needs("curator")
def propose_migration(
    context: Context,
    set_name: str,
    source: Sequence[Case] | Migration,
    why: ProposalRequest,
    *,
    policy_version: str | None = None,
    rules: Collection[str] = (),
) -> Proposal:
    """One proposal for a policy change, from new cases or a function over the present ones.

    The cases tagged with one of `rules` are affected: a function sees only those, and a list
    must hold them all. Every migrated case, and the set, takes `policy_version`.
    """
    seen = cases_in_force(context, set_name)
    present = [case_in(each) for each in live_revisions(seen)]
    affected = [case for case in present if not rules or set(rules) & {*case.policy_rules}]
    if rules and not affected:
        raise NotFound(f"No case of '{set_name}' is tagged policy:{min(rules)}.")
    if callable(source):
        results = [(case, _migrated(source, case)) for case in affected]
        cases = [new or case for case, new in results if new or rules]
    else:
        cases = list(source)
        if rules and (missing := {case.id for case in affected} - {case.id for case in cases}):
            raise BadInput(
                f"The rule also affects {len(missing):,} case(s) that the file lacks, such as "
                f"{min(missing)}. Add them, as they should be or with the status retired."
            )
    new_rules = None
    if policy_version is not None:
        cases = [case.model_copy(update={"policy_version": policy_version}) for case in cases]
        new_rules = rules_in(seen).model_copy(update={"policy_version": policy_version})
    if not cases:
        raise BadInput("The migration changes no case.")
    return propose(context, set_name, replace(why, cases=cases, rules=new_rules, seen=seen))


@needs("curator")
def propose_revert(context: Context, set_name: str, version: int, why: ProposalRequest) -> Proposal:
    """Propose going back to a release: later cases retire and edits are undone. Erasures stay."""
    with context.database.reading() as tx:
        golden_set = get_set(tx, set_name)
        if version not in {release.version for release in finished_releases(tx, golden_set)}:
            raise NotFound(f"'{set_name}' has no release {version} in this workspace.")
        released = revisions_by_id(tx, released_revision_ids(tx, golden_set, version))
        seen = current_cases(tx, golden_set)
    then = {each.case_id: each for each in released}
    undone = [
        case_in(each) for each in live_revisions(then) if each.line != seen[each.case_id].line
    ]
    later = [case_in(each) for each in live_revisions(seen) if each.case_id not in then]
    cases = [case.changed(fictional=case.fictional) for case in undone]
    cases += [case.changed(status="retired", quarantine_reason="") for case in later]
    rules = rules_in(then) if rules_in(then) != rules_in(seen) else None
    if not cases and rules is None:
        raise Conflict(f"'{set_name}' is already as it was in release {version}.")
    return propose(context, set_name, replace(why, cases=cases, rules=rules, seen=seen))


@needs("curator")
def propose_grader(context: Context, set_name: str, judge: str, reason: str) -> Proposal:
    """Propose a judge's current version as the grader. The set's other rules stay as they are."""
    seen = _rules_revision(context, set_name)
    rules = SetRules.checked(rules_in(seen).as_json() | {"grader": judge}, where="The rules")
    return propose(context, set_name, ProposalRequest(reason, rules=rules, seen=seen))


@needs("curator")
def cases_in_force(
    context: Context, set_name: str, ids: Sequence[str] | None = None
) -> dict[str, CaseRevision]:
    """The current revisions of a set's cases and rules, or of `ids`, which must all exist."""
    with context.database.reading() as tx:
        found = current_cases(tx, get_set(tx, set_name), ids)
    for case_id in ids or ():
        if case_id == RULES_ID or case_id not in found:
            raise NotFound(
                f"'{set_name}' has no approved case '{case_id}'.",
                hint=f"`goldsift golden cases {shlex.quote(set_name)}` lists them.",
            )
    return found


def case_in(revision: CaseRevision) -> Case:
    if revision.line is None:
        raise NotFound(f"Case {revision.case_id} was erased by {revision.erased_by}.")
    return Case.model_validate_json(revision.line)


def rules_in(revisions: dict[str, CaseRevision]) -> SetRules:
    line = revisions[RULES_ID].line if RULES_ID in revisions else None
    return SetRules.model_validate_json(line or "{}")


def rules_of(context: Context, set_name: str) -> SetRules:
    """The rules in force. A set that does not exist yet has none."""
    return rules_in(_rules_revision(context, set_name))


def _rules_revision(context: Context, set_name: str) -> dict[str, CaseRevision]:
    with context.database.reading() as tx:
        golden_set = find_set(tx, set_name)
        return current_cases(tx, golden_set, [RULES_ID]) if golden_set else {}


def live_revisions(revisions: dict[str, CaseRevision]) -> list[CaseRevision]:
    cases = (revisions[case_id] for case_id in sorted(revisions) if case_id != RULES_ID)
    return [each for each in cases if each.line is not None and each.status != "retired"]


def _migrated(migration: Migration, case: Case) -> Case | None:
    """The migrated case, or None if unchanged. The function may edit its argument in place."""
    given = json.loads(case.as_line())
    try:
        result = migration(given)
    except GoldsiftError:
        raise
    except Exception as error:
        raise BadInput(f"The script raised {type(error).__name__} on case {case.id}.") from None
    new = Case.checked(given if result is None else result, where=f"The script's case {case.id}")
    if new.id != case.id:
        raise BadInput(f"The script changed the id of case {case.id}. Ids must stay.")
    return None if new.as_line() == case.as_line() else new
