"""What a form starts from: a case or a set's rules, as approved or as a proposal would leave it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from curation.errors import NotFound
from curation.golden.case import Case, SetRules
from curation.golden.cases.changes import parsed
from curation.golden.cases.merging import merged
from curation.golden.releases.differences import FieldChange, line_changes
from curation.model.proposal import RULES_ID, CaseRevision, Proposal, proposal_number
from curation.store.golden.cases import case_revisions_of
from curation.store.golden.proposals import changes_of, get_proposal, get_set
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_edits import case_in, rules_in
from curation.workspace.golden.sets import note_answers_shown


class Version(NamedTuple):
    """The numbers of a case's approved revision and of a proposal's. 0 stands for none."""

    approved: int
    proposed: int = 0


@dataclass(frozen=True)
class Editable:
    """A record to edit, and the revision to name as `seen` in a proposal that is made from it.

    Where a proposal is stale, `record` has its changes on top of the approved case. `overtaken`
    then lists what was approved meanwhile, and `clashes` the fields where the proposal differs.
    """

    record: Case | SetRules
    version: Version
    seen: dict[str, CaseRevision]
    proposal: Proposal | None = None
    overtaken: list[FieldChange] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)


@needs("curator")
def approved_to_edit(
    context: Context, set_name: str, case_id: str, version: Version | None = None
) -> Editable:
    """An approved case, or with `RULES_ID` the rules, as it is now or as it was at `version`."""
    with context.database.reading() as tx:
        history = case_revisions_of(tx, get_set(tx, set_name), [case_id])
    history = history[: version.approved] if version else history
    seen = {case_id: history[-1]} if history else {}
    if case_id != RULES_ID and not seen:
        raise NotFound(f"'{set_name}' has no approved case '{case_id}'.")
    record = rules_in(seen) if case_id == RULES_ID else case_in(seen[case_id])
    note_answers_shown(context, [record.as_line()])
    return Editable(record, Version(len(history)), seen)


@needs("curator")
def proposed_to_edit(
    context: Context, proposal_id: str, case_id: str, version: Version | None = None
) -> Editable:
    """One case of a proposal, as it is now or as it was at `version`."""
    with context.database.reading() as tx:
        proposal = get_proposal(tx, proposal_number(proposal_id))
        history = case_revisions_of(tx, proposal.set, [case_id])
        if version:
            history = history[: version.approved]
            earlier = {"revisions": proposal.revisions[: version.proposed]}
            proposal = proposal.model_copy(update=earlier)
        change = next((c for c in changes_of(tx, proposal) if c.case_id == case_id), None)
    if change is None:
        raise NotFound(f"{proposal.id} does not change a case with that id.")
    record, seen = parsed(case_id, change.line), {case_id: history[-1]} if history else {}
    version = Version(len(history), proposal.latest.number)
    lines = [None, *(each.line for each in history)]
    note_answers_shown(context, [change.line, lines[-1]])
    if change.base == len(history) or not (now := lines[-1]):
        return Editable(record, version, seen, proposal)
    then = lines[change.base]
    mended = merged(parsed(case_id, then) if then else None, record, parsed(case_id, now))
    return Editable(mended.record, version, seen, proposal, line_changes(then, now), mended.clashes)
