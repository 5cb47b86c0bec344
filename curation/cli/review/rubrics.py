"""Reading, checking and versioning rubrics."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import print_table, say
from curation.workspace import review

if TYPE_CHECKING:
    from curation.model.rubric import Rubric, RubricVersion

rubric = group("rubric", "Read, check and version rubrics.")

RubricName = Annotated[str, typer.Argument(metavar="NAME", help="The rubric.")]
RubricFile = Annotated[Path, typer.Argument(metavar="FILE", help="A rubric in TOML.")]


@command(rubric, "list")
def list_all(invocation: Invocation) -> None:
    """List the workspace's rubrics, and any mistake in their files."""
    found = review.list_rubrics(invocation.open())
    rows = [
        (each.name, each.version or "-", each.mistake or ", ".join(each.questions))
        for each in found
    ]
    header = ("Rubric", "Version", "Questions")
    invocation.report({"rubrics": found}, lambda: print_table(header, rows))


@command(rubric, "show")
def show(
    invocation: Invocation,
    name: RubricName,
    version: Annotated[int | None, typer.Option(help="An earlier version.")] = None,
) -> None:
    """Print a rubric as TOML. With --json, each question has its digest."""
    from curation.review.rubric_files import rubric_toml

    found = review.get_rubric(invocation.open(), name, version)
    invocation.report(_with_digests(found), rubric_toml(found).rstrip())


@command(rubric, "check")
def check(invocation: Invocation, file: RubricFile) -> None:
    """Read a rubric file and name any mistake in it. Needs no workspace."""
    found = review.read_rubric_file(file)
    keys = ", ".join(question.key for question in found.questions)
    invocation.report(_with_digests(found), f"{file} is a valid rubric. It asks: {keys}.")


@command(rubric, "add")
def add(
    invocation: Invocation,
    file: RubricFile,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make it the next version of a rubric of that name.")
    ] = False,
) -> None:
    """Copy a rubric into the workspace, under its file's name."""
    context, new = invocation.open(), review.read_rubric_file(file)
    saved = review.save_rubric(
        context, new, replaces=review.get_rubric(context, new.name) if replace else None
    )
    _report_version(invocation, saved, f"Use it with `--rubric {saved.rubric.name}`.")


@command(rubric, "correct")
def correct(
    invocation: Invocation,
    name: RubricName,
    questions: Annotated[list[str], typer.Argument(metavar="QUESTION...", help="Their keys.")],
    since: Annotated[
        int | None,
        typer.Option(metavar="VERSION", help="The version to link to. Default: the last wording."),
    ] = None,
) -> None:
    """Declare that a rewording kept these questions' meaning, so answers stay comparable."""
    saved = review.declare_corrections(invocation.open(), name, questions, since=since)
    _report_version(invocation, saved, f"Earlier answers to {', '.join(questions)} still compare.")


@command(rubric, "history")
def history(invocation: Invocation, name: RubricName) -> None:
    """List a rubric's versions, what changed in each, and the queues that use it."""
    from curation.review.rubric_changes import describe_change

    versions = review.rubric_versions_of(invocation.open(), name)

    def show_versions() -> None:
        if not versions:
            say("No queue has used this rubric yet, so it has no recorded version.")
        for each in versions:
            say(f"Version {each.version}, {each.created_at:%Y-%m-%d}, by {each.created_by}")
            say(f"  Queues: {', '.join(each.queues) or 'none'}")
            for change in each.changes:
                say(f"  {describe_change(change)}")

    invocation.report({"versions": versions}, show_versions)


def _report_version(invocation: Invocation, saved: "RubricVersion", then: str) -> None:
    name, version = saved.rubric.name, saved.version
    invocation.report({"name": name, "version": version}, f"'{name}' is version {version}. {then}")


def _with_digests(found: "Rubric") -> dict[str, object]:
    questions = [q.model_dump(mode="json") | {"digest": q.digest()} for q in found.questions]
    return found.model_dump(mode="json") | {"questions": questions}
