"""The commands that read, revise and decide proposals."""

import shlex
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import progress_bars, say
from curation.cli.golden.file_options import FileOptions
from curation.cli.golden.options import (
    Evidence,
    Fictional,
    ProposalId,
    Reason,
    report_proposed,
)
from curation.cli.golden.proposals import CaseFile
from curation.cli.golden.trials import print_trials, tried
from curation.errors import BadInput
from curation.workspace import golden

if TYPE_CHECKING:
    from curation.golden.releases.differences import FieldChange
    from curation.model.proposal import Proposal

commands = typer.Typer()


@command(commands, "proposals")
def proposals(
    invocation: Invocation,
    set_name: Annotated[str | None, typer.Argument(metavar="[SET]", help="Default: all.")] = None,
    closed: Annotated[bool, typer.Option("--all", help="The decided ones too.")] = False,
) -> None:
    """List the proposals that wait for a decision."""

    found = golden.list_proposals(invocation.open(), set_name, only_open=not closed)
    rows = [
        (p.id, p.set.name, p.status, ", ".join(p.authors), p.summary, p.latest.reason[:80])
        for p in found
    ]
    header = ("Proposal", "Set", "Status", "By", "Changes", "Reason")
    document = {"proposals": [proposal_json(each) for each in found]}
    invocation.report_table(document, header, rows, "No proposal is waiting.")


@command(commands, "show")
def show(invocation: Invocation, proposal: ProposalId) -> None:
    """Show a proposal field by field, with its comments and the trial of its cases."""

    context = invocation.open()
    shown = golden.show_proposal(context, proposal)
    is_open = shown.proposal.decision is None
    cases = golden.cases_proposed_in(context, shown.proposal) if is_open else []
    trials = tried(context, shown.proposal.set.name, cases)
    changes = [
        {"id": each.change.case_id, "action": each.change.action, "fields": each.fields}
        for each in shown.changes
    ]

    def in_words() -> None:
        say("\n".join(_proposal_lines(shown)) + "\n" * bool(trials))
        print_trials(invocation, trials)
        if is_open and not shown.stale:
            revision = shown.proposal.latest.number
            say(f"\nNext: goldsift golden approve {shown.proposal.id} --revision {revision}")

    invocation.report(
        proposal_json(shown.proposal)
        | {"stale": shown.stale, "comments": shown.comments, "cases": changes}
        | {"trials": [trial.as_json() for trial in trials]},
        in_words,
    )


@command(commands, "approve")
def approve(
    invocation: Invocation,
    proposal: ProposalId,
    revision: Annotated[
        int | None,
        typer.Option(metavar="N", help="The revision that you read. Needed once it was revised."),
    ] = None,
) -> None:
    """Approve someone else's proposal, which applies all of its changes."""

    with progress_bars() as progress:
        decided = golden.approve(invocation.open(), proposal, revision=revision, progress=progress)
    invocation.report(
        proposal_json(decided),
        f"{decided.id} is {decision_text(decided)}: {decided.summary}.\n"
        f"Next: `goldsift golden release {shlex.quote(decided.set.name)}`.",
    )


@command(commands, "reject")
def reject(invocation: Invocation, proposal: ProposalId, reason: Reason) -> None:
    """Close a proposal without applying it."""

    decided = golden.reject(invocation.open(), proposal, reason)
    invocation.report(proposal_json(decided), f"{decided.id} is {decision_text(decided)}.")


@command(commands, "withdraw")
def withdraw(invocation: Invocation, proposal: ProposalId, reason: Reason = "") -> None:
    """Take back your own proposal."""

    decided = golden.withdraw(invocation.open(), proposal, reason)
    invocation.report(proposal_json(decided), f"{decided.id} is {decision_text(decided)}.")


@command(commands, "comment")
def comment(
    invocation: Invocation, proposal: ProposalId, text: Annotated[str, typer.Argument()]
) -> None:
    """Comment on an open proposal."""

    golden.comment(invocation.open(), proposal, text)
    invocation.report({"proposal": proposal}, "The comment is added.")


@command(commands, "revise")
def revise(
    invocation: Invocation,
    proposal: ProposalId,
    *,
    reading: FileOptions,
    file: CaseFile = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="CASE", help="Take a case out. Repeatable.")
    ] = None,
    reason: Reason = "",
    evidence: Evidence = None,
    fictional: Fictional = False,
) -> None:
    """Add, replace or drop cases of an open proposal. You then count as one of its authors."""

    if not (file or drop or reason or evidence or fictional):
        raise BadInput(
            "Say what changes, with --file, --drop, --reason, --evidence or --fictional."
        )
    context = invocation.open()
    cases = reading.read(context, file).cases if file else []
    wanted = golden.ProposalRequest(reason, cases, evidence=evidence or (), fictional=fictional)
    with progress_bars() as progress:
        revised = golden.revise(context, proposal, wanted, drop=drop or (), progress=progress)
    trials = tried(context, revised.set.name, cases)
    print_trials(invocation, trials)
    report_proposed(invocation, revised, trials)


def proposal_json(proposal: "Proposal") -> dict[str, Any]:
    return {
        "proposal": proposal.id,
        "set": proposal.set.name,
        "status": proposal.status,
        "revision": proposal.latest.number,
        "authors": proposal.authors,
        "reason": proposal.latest.reason,
        "evidence": proposal.latest.evidence,
        "changes": proposal.actions,
        "decision": proposal.decision,
    }


def decision_text(proposal: "Proposal") -> str:
    if (decision := proposal.decision) is None:
        return "open"
    outcome = "self-approved" if decision.self_approved else decision.outcome
    return f"{outcome} by {decision.by} on {decision.at:%Y-%m-%d}"


def field_lines(fields: Iterable["FieldChange"]) -> Iterator[str]:
    """The lines of a diff. Values are one-line JSON, so that a case's text cannot forge a line."""
    from curation.model.json_line import json_line

    for each in fields:
        name = json_line(each.field)[1:-1]
        if each.kind != "added":
            yield f"  - {name}: {json_line(each.before)}"
        if each.kind != "removed":
            yield f"  + {name}: {json_line(each.after)}"


def _proposal_lines(shown: "golden.ShownProposal") -> Iterator[str]:
    proposal, revision = shown.proposal, shown.proposal.latest
    yield f"{proposal.id} for {proposal.set.name}, revision {revision.number}: {proposal.summary}"
    yield f"By {', '.join(proposal.authors)}; {decision_text(proposal)}"
    yield f"Reason: {_one_line(revision.reason)}"
    yield from (f"Evidence: {_one_line(each)}" for each in revision.evidence)
    if proposal.decision and proposal.decision.reason:
        yield f"Decided because: {_one_line(proposal.decision.reason)}"
    for each in shown.changes:
        stale = " (stale: it has changed since)" if each.stale else ""
        yield f"\n{each.change.action} {each.change.case_id}{stale}"
        yield from field_lines(each.fields)
    for remark in shown.comments:
        yield f"\n{remark.by}, on revision {remark.revision}: {_one_line(remark.text)}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
