"""Approving, rejecting, withdrawing and commenting on proposals."""

from collections.abc import Iterable, Sequence

from curation.errors import BadInput, Conflict, NotAllowed
from curation.golden.cases.changes import UNSCANNED_ACTIONS, parsed
from curation.golden.cases.pii_scan import PersonalDataFound, describe_findings
from curation.model.accounts import TokenRecord
from curation.model.people import TOKEN_ENDING, name_key
from curation.model.progress import ReportProgress, unreported
from curation.model.proposal import Change, Closing, Comment, Decision, Proposal, proposal_number
from curation.store.access.people import register_person
from curation.store.access.tokens import all_tokens
from curation.store.db.schema import Transaction
from curation.store.golden.cases import apply_proposal, stale_cases
from curation.store.golden.proposals import (
    append_comment,
    append_decision,
    changes_of,
    get_proposal,
    list_proposals,
)
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_guards import (
    findings_in,
    refuse_bad_origins,
    refuse_pasted_changes,
)
from curation.workspace.golden.proposals import open_proposal, redacted_remarks


@needs("curator")
def approve(
    context: Context,
    proposal_id: str,
    *,
    revision: int | None = None,
    progress: ReportProgress = unreported,
) -> Proposal:
    """Apply a proposal as it was shown, or change nothing.

    `revision` is the one that was shown. Only a proposal that was never revised can do without.
    """
    with context.database.reading() as tx:
        proposal = _approvable(context, tx, proposal_id, revision)
        changes = changes_of(tx, proposal)
    _refuse_findings(context, proposal, changes, progress)
    refuse_pasted_changes(context, changes)
    with context.database.writing() as tx:
        proposal = _approvable(context, tx, proposal_id, proposal.latest.number)
        refuse_bad_origins(context, tx, changes)
        apply_proposal(tx, proposal)
        return _close(context, tx, proposal, "approved")


@needs("curator")
def reject(
    context: Context, proposal_id: str, reason: str, *, shown: int | None = None
) -> Proposal:
    """Close a proposal without applying it. If an author does so, it counts as withdrawn.

    With `shown`, it must still be at that revision.
    """
    if not reason.strip():
        raise BadInput("Give a reason, so that the author knows what to change.")
    reason = _redacted(context, proposal_id, reason)
    with context.database.writing() as tx:
        proposal = open_proposal(tx, proposal_id, shown)
        outcome: Closing = "withdrawn" if proposal.is_by(context.actor.name) else "rejected"
        return _close(context, tx, proposal, outcome, reason)


@needs("curator")
def withdraw(
    context: Context, proposal_id: str, reason: str = "", *, shown: int | None = None
) -> Proposal:
    reason = _redacted(context, proposal_id, reason)
    with context.database.writing() as tx:
        proposal = open_proposal(tx, proposal_id, shown)
        if not proposal.is_by(context.actor.name):
            raise NotAllowed(f"Only an author can withdraw {proposal.id}. Reject it instead.")
        return _close(context, tx, proposal, "withdrawn", reason)


@needs("curator")
def comment(context: Context, proposal_id: str, text: str, *, shown: int | None = None) -> None:
    """Comment on the revision that was `shown`, or else on the latest."""
    if not text.strip():
        raise BadInput("The comment is empty.")
    text = _redacted(context, proposal_id, text)
    with context.database.writing() as tx:
        proposal = open_proposal(tx, proposal_id)
        by, latest = register_person(tx, context.actor), proposal.latest.number
        revision = min(shown or latest, latest)
        append_comment(tx, proposal, Comment(by=by, at=context.now(), revision=revision, text=text))


def _approvable(context: Context, tx: Transaction, proposal_id: str, shown: int | None) -> Proposal:
    proposal = open_proposal(tx, proposal_id)
    if _is_own(context, tx, proposal) and not context.settings.golden.self_approval:
        how = "" if proposal.is_by(context.actor.name) else " (a token counts as whoever made it)"
        raise NotAllowed(
            f"You wrote or revised {proposal.id}{how}, so someone else must approve it.",
            hint="If you work alone, set self_approval = true under [golden] in goldsift.toml.",
        )
    if (latest := proposal.latest.number) != (1 if shown is None else shown):
        raise Conflict(
            f"Nothing was approved, because {proposal.id} is now at revision {latest}. Read it "
            "again.",
            hint=f"Run `goldsift golden show {proposal.id}`, then approve it with "
            f"--revision {latest}.",
        )
    if stale := stale_cases(tx, proposal):
        first = f"case {stale[0]} has" if stale[0] else "the set's rules have"
        more = f", and so have {len(stale) - 1:,} more" if len(stale) > 1 else ""
        raise Conflict(
            f"{proposal.id} is stale: {first} changed since it was written{more}. "
            "Revise it, or propose it again."
        )
    return proposal


@needs("curator")
def count_for_approval(context: Context) -> int:
    """Count the open proposals that this person may approve."""
    with context.database.reading() as tx:
        waiting = list_proposals(tx, only_open=True)
        alone = context.settings.golden.self_approval
        return sum(alone or not _is_own(context, tx, each) for each in waiting)


def _is_own(context: Context, tx: Transaction, proposal: Proposal) -> bool:
    tokens = all_tokens(tx)
    mine = _with_makers([context.actor.name], tokens)
    return not mine.isdisjoint(_with_makers(proposal.authors, tokens))


def _with_makers(names: Iterable[str], tokens: Sequence[TokenRecord]) -> set[str]:
    """The names, plus whoever created any token among them. A token is not a second person."""
    keys = set(map(name_key, names))
    for token in reversed(tokens):
        if name_key(f"{token.name} {TOKEN_ENDING}") in keys:
            keys.add(name_key(token.created_by))
    return keys


def _refuse_findings(
    context: Context, proposal: Proposal, changes: Sequence[Change], progress: ReportProgress
) -> None:
    written = [parsed(c.case_id, c.line) for c in changes if c.action not in UNSCANNED_ACTIONS]
    if findings := findings_in(context, written, progress):
        raise PersonalDataFound(
            f"{proposal.id} cannot be approved. Under today's settings this looks like personal "
            f"data:\n{describe_findings(written, findings)}\n"
            "Revise the proposal to remove it, or to declare it fictional."
        )


def _redacted(context: Context, proposal_id: str, text: str) -> str:
    with context.database.reading() as tx:
        changes = changes_of(tx, get_proposal(tx, proposal_number(proposal_id)), limit=50)
    return redacted_remarks(context, [text], (each for c in changes for each in c.origins))[0]


def _close(
    context: Context, tx: Transaction, proposal: Proposal, outcome: Closing, reason: str = ""
) -> Proposal:
    decision = Decision(
        outcome=outcome,
        revision=proposal.latest.number,
        by=register_person(tx, context.actor),
        at=context.now(),
        reason=reason,
        signed_in=context.actor.signed_in,
        self_approved=outcome == "approved" and _is_own(context, tx, proposal),
    )
    append_decision(tx, proposal, decision)
    return proposal.model_copy(update={"decision": decision})
