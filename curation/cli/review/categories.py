"""Keeping the list of failure categories."""

from typing import Annotated, Literal

import typer

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import print_table, say
from curation.errors import BadInput
from curation.workspace import metrics, review

category = group("category", "Manage the list of failure categories.")

# This repeats `Stage`, whose import would slow `--help` down. A test compares the two.
StageName = Literal["prompt", "retrieval", "tool", "model", "post-processing", "other"]

Name = Annotated[str, typer.Argument(metavar="NAME", help="The category.")]
Stage = Annotated[StageName | None, typer.Option(help="Where in the application it arises.")]
Description = Annotated[str | None, typer.Option(help="A line that tells reviewers when it fits.")]
NotesOf = Annotated[
    str | None, typer.Option("--queue", metavar="NAME", help="Only its notes. Default: all.")
]


@command(category, "list")
def list_all(invocation: Invocation) -> None:
    """List the categories, and how many labels have each."""
    found = review.list_categories(invocation.open())
    rows = [(c.name + " (retired)" * c.retired, c.stage, c.labels, c.description) for c in found]
    header = ("Category", "Stage", "Labels", "Description")
    invocation.report({"categories": found}, lambda: print_table(header, rows))


@command(category, "add")
def add(
    invocation: Invocation, name: Name, stage: Stage = None, description: Description = None
) -> None:
    """Add a category."""
    context = invocation.open()
    added = review.create_category(
        context, name, stage=stage or "other", description=description or ""
    )
    invocation.report(added, f"Added '{added.name}'.")


@command(category, "rename")
def rename(
    invocation: Invocation, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW")]
) -> None:
    """Rename a category. Its labels follow, and files that use the old name are still read."""
    renamed = review.edit_category(invocation.open(), name, new_name=new_name)
    invocation.report(renamed, f"It is now named '{renamed.name}'.")


@command(category, "edit")
def edit(
    invocation: Invocation, name: Name, stage: Stage = None, description: Description = None
) -> None:
    """Change a category's stage or description."""
    if stage is None and description is None:
        raise BadInput("Say what to change, with --stage or --description.")
    edited = review.edit_category(invocation.open(), name, stage=stage, description=description)
    invocation.report(edited, f"Changed '{edited.name}'.")


@command(category, "merge")
def merge(
    invocation: Invocation,
    name: Name,
    into: Annotated[str, typer.Option(metavar="NAME", help="The category that stays.")],
) -> None:
    """Count one category's labels under another, for good."""
    target = review.merge_categories(invocation.open(), name, into)
    invocation.report(target, f"Its labels now count under '{target.name}'.")


@command(category, "retire")
def retire(invocation: Invocation, name: Name) -> None:
    """Take a category off the review card. Its labels keep it."""
    retired = review.set_retired(invocation.open(), name, True)
    invocation.report(retired, f"Retired '{retired.name}'. Its labels keep it.")


@command(category, "restore")
def restore(invocation: Invocation, name: Name) -> None:
    """Offer a retired category to reviewers again."""
    restored = review.set_retired(invocation.open(), name, False)
    invocation.report(restored, f"Restored '{restored.name}'.")


@command(category, "suggest")
def suggest(invocation: Invocation, queue: NotesOf = None) -> None:
    """Group reviewers' notes by meaning. Your later labels on those quoted are not blind."""
    found = metrics.suggest_categories(invocation.open(), queue)

    def show() -> None:
        for each in found:
            say(f"{each.id}  {each.name} ({each.conversations} conversations)")
            for note in each.notes:
                say(f"    {' '.join(note.split())}")
        nothing = "No suggestion: it takes three similar notes on failures that have no category."
        say("Next: `goldsift category accept ID NAME --apply`." if found else nothing)

    invocation.report({"suggestions": found}, show)


@command(category, "accept")
def accept(
    invocation: Invocation,
    suggestion: Annotated[str, typer.Argument(metavar="ID", help="From `category suggest`.")],
    name: Name,
    queue: NotesOf = None,
    stage: Stage = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Count the suggestion's labels under it.")
    ] = False,
) -> None:
    """Make a suggestion a category. Give the --queue that it was suggested with."""
    accepted = metrics.accept_suggestion(
        invocation.open(), suggestion, name, queue_name=queue, stage=stage or "other", apply=apply
    )
    invocation.report(accepted, f"Accepted as '{accepted.name}'.")
