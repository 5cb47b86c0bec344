"""The options and the output that the `golden` commands share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.common.invocation import Invocation
from curation.cli.common.output import warn

if TYPE_CHECKING:
    from curation.golden.cases.trial import Trial
    from curation.model.proposal import Proposal


SetName = Annotated[str, typer.Argument(metavar="SET", help="The golden set.")]
ProposalId = Annotated[str, typer.Argument(metavar="PROPOSAL", help="Such as p12.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for whoever reads it later.")]
Evidence = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="A ticket, a link or a conversation's id. Repeatable."),
]
Fictional = Annotated[
    bool,
    typer.Option("--fictional", help="Declare that what looks like personal data is made up."),
]
_MAX_WARNINGS = 10


def print_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings[:_MAX_WARNINGS]:
        warn(f"Warning: {warning}")
    if len(warnings) > _MAX_WARNINGS:
        warn(f"There are {len(warnings) - _MAX_WARNINGS:,} more warnings.")


def report_proposed(
    invocation: Invocation,
    proposal: "Proposal",
    trials: Sequence["Trial"] = (),
    notes: Sequence[str] = (),
) -> None:
    revision = proposal.latest.number
    flag = f" --revision {revision}" if revision > 1 else ""
    invocation.report(
        {
            "proposal": proposal.id,
            "set": proposal.set.name,
            "revision": revision,
            "changes": proposal.actions,
            "trials": [trial.as_json() for trial in trials],
            "notes": notes,
        },
        f"Proposal {proposal.id} for {proposal.set.name}: {proposal.summary}.\n"
        f"Next, someone else runs `goldsift golden show {proposal.id}`, "
        f"then `goldsift golden approve {proposal.id}{flag}`.",
    )
