"""What went wrong in a queue."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.options import QueueName
from curation.cli.common.output import print_table, say
from curation.errors import BadInput
from curation.workspace import metrics

if TYPE_CHECKING:
    from curation.review.failures import FailureExamples, FailureReport, RankedFailure

commands = typer.Typer()

_EXAMPLES = "List examples of this instead. Your later labels on them are not blind."


@command(commands, "failures")
def failures(
    invocation: Invocation,
    queue: QueueName,
    by: Annotated[
        str | None, typer.Option(metavar="KEY", help="Split by metadata, such as user.plan.")
    ] = None,
    over: Annotated[
        Literal["day", "week", "month"] | None, typer.Option(help="Split by time.")
    ] = None,
    at: Annotated[
        Literal["tool", "step"] | None,
        typer.Option(help="Split by the tool or step at which reviewers marked the failure."),
    ] = None,
    category: Annotated[str | None, typer.Option(metavar="NAME", help=_EXAMPLES)] = None,
    question: Annotated[str | None, typer.Option(metavar="KEY", help=_EXAMPLES)] = None,
    page: Annotated[int, typer.Option(help="Which page of examples.")] = 1,
) -> None:
    """Rank a queue's failure categories and failed questions, with confidence intervals."""
    from curation.review.failures import Failure

    if sum(map(bool, (by, over, at, category, question))) > 1:
        raise BadInput("Give only one of --by, --over, --at, --category and --question.")
    if page != 1 and not (category or question):
        raise BadInput("--page turns the pages of examples, so give --category or --question.")
    if name := category or question:
        failure = Failure(kind="category" if category else "question", name=name)
        found = metrics.failure_examples(invocation.open(), queue, failure, page)
        invocation.report(found, lambda: _print_examples(found))
    else:
        report = metrics.failure_report(invocation.open(), queue, by=by, over=over, at=at)
        invocation.report(report, lambda: _print_report(report, is_placed=bool(at)))


def _print_report(report: "FailureReport", *, is_placed: bool) -> None:
    from curation.agreement.wording import percent
    from curation.model.statistic import Undefined
    from curation.review.failure_places import HOW_PLACED
    from curation.review.failures import HOW_COUNTED, NOTHING_CAN_FAIL, OF_COMPARISONS

    if not report.reviewed:
        say(f"No item of '{report.queue}' is reviewed yet.")
        return
    say(f"Reviewed: {report.reviewed:,} of {report.size:,} items.")
    if report.caveat:
        say(report.caveat)
    say(f"The shares stand for {report.stands_for}.")
    if report.compares:
        say(OF_COMPARISONS)
    overall, having = report.overall, "Failed any question" if report.questions else "With a note"
    say(f"{having}: {overall.count:,}, {percent(overall.share)}")
    if not report.questions:
        say(NOTHING_CAN_FAIL)
    _print_ranked("Any", [overall] if overall.groups else [])
    _print_ranked("Question", report.questions)
    _print_ranked("Category", report.categories)
    shares = (each.share for each in (overall, *report.questions, *report.categories))
    for why in sorted({each.why for each in shares if isinstance(each, Undefined)}):
        if why != report.caveat:
            say(f"Undefined: {why}")
    if report.ungrouped:
        say(f"Not in any group, because their value was redacted: {report.ungrouped:,}.")
    if report.uncategorised:
        which = "Failed" if report.questions else "Noted"
        say(f"{which}, with no category: {report.uncategorised:,}.")
    say(HOW_COUNTED)
    if is_placed:
        say(HOW_PLACED)


def _print_ranked(title: str, ranked: "Sequence[RankedFailure]") -> None:
    from curation.agreement.wording import percent

    rows: list[tuple[object, ...]] = []
    for each in ranked:
        rows.append((each.name, each.count, each.of, percent(each.share), each.left_out, each.tied))
        rows += [(f"  {g.group}", g.count, g.of, percent(g.share)) for g in each.groups]
    if rows:
        say("")
        share = "Share (95% confidence interval)"
        print_table((title, "Failed", "Of", share, "Left out", "Tied"), rows)


def _print_examples(found: "FailureExamples") -> None:
    for each in found.examples:
        say(f"{each.id}  failed: {', '.join(each.failed) or 'none'}\n    {each.opening}")
        for note in each.notes:
            say(f"    Note: {' '.join(note.split())}")
    say(f"Shown: {len(found.examples)} of {found.total:,}.")
    if found.withheld:
        say(f"Left out because they are assigned to you for review: {found.withheld:,}.")
