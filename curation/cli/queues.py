"""Looking at queues and managing them. `drawing` adds the commands that fill one."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.invocation import Invocation, command
from curation.cli.output import print_table, say
from curation.errors import BadInput

if TYPE_CHECKING:
    from curation.model.queue_reports import QueueReport, QueueSummary

commands = typer.Typer()
queue = typer.Typer(help="Draw, inspect and manage review queues.", no_args_is_help=True)
commands.add_typer(queue, name="queue")

QueueName = Annotated[str, typer.Argument(metavar="NAME", help="The queue.")]


@command(queue, "list")
def list_all(invocation: Invocation) -> None:
    """List the queues with their progress."""
    from curation.workspace.queues import list_queues

    queues = list_queues(invocation.open())
    invocation.report({"queues": queues}, lambda: _print_queues(queues))


@command(queue, "show")
def show(invocation: Invocation, name: QueueName) -> None:
    """Show a queue's sample and progress. With --json, every item and its probability."""
    from curation.workspace.queues import describe_queue

    report_queue(invocation, describe_queue(invocation.open(), name))


@command(queue, "close")
def close(invocation: Invocation, name: QueueName) -> None:
    """Hand out no more items. Those short of reviews are settled on the ones they have."""
    from curation.workspace.queues import close_queue

    closed = close_queue(invocation.open(), name)
    invocation.report(closed, f"Closed '{closed.name}', with {_progress(closed)}.")


@command(queue, "reopen")
def reopen(invocation: Invocation, name: QueueName) -> None:
    """Hand out a closed queue's items again."""
    from curation.workspace.queues import reopen_queue

    opened = reopen_queue(invocation.open(), name)
    invocation.report(opened, f"'{opened.name}' is open, with {_progress(opened)}.")


@command(queue, "reviewers")
def reviewers(
    invocation: Invocation,
    name: QueueName,
    people: Annotated[list[str] | None, typer.Argument(help="Who may review, in all.")] = None,
    anyone: Annotated[bool, typer.Option("--anyone", help="Let everyone review.")] = False,
) -> None:
    """Limit a queue to named reviewers. With no names, show who may review it."""
    from curation.workspace.queues import describe_queue, limit_reviewers

    if people and anyone:
        raise BadInput("Name the reviewers or give --anyone, not both.")
    context = invocation.open()
    if people or anyone:
        limit_reviewers(context, name, people or [])
    report = describe_queue(context, name)
    invocation.report(
        {"name": report.name, "reviewers": report.reviewers, "work": report.work},
        f"'{report.name}' may be reviewed by {', '.join(report.reviewers) or 'anyone'}.",
    )


def report_queue(invocation: Invocation, report: "QueueReport") -> None:
    """What `queue show` prints, for every command that makes or fills a queue."""
    invocation.report(report, lambda: _print_queue(report))


def _print_queues(queues: "list[QueueSummary]") -> None:
    if not queues:
        say("There is no queue yet. Next: `goldsift queue create NAME LOG_FILE --size 50`.")
        return
    rows = [
        (
            each.name,
            each.kind,
            f"{each.rubric} v{each.rubric_version}",
            each.size,
            f"{each.reviews_given} of {each.reviews_wanted}",
            each.left_for_me,
            "closed" if each.closed else "open",
        )
        for each in queues
    ]
    print_table(("Queue", "Kind", "Rubric", "Items", "Reviews", "Left for you", "State"), rows)


def _print_queue(report: "QueueReport") -> None:
    state = "closed" if report.closed else "open"
    drawn = f" of {report.population:,} ({report.strategy}, seed {report.seed})"
    say(f"Queue '{report.name}' ({state}): {report.size:,} items{drawn if report.strategy else ''}")
    say(f"Rubric: {report.rubric}, version {report.rubric_version}")
    say(f"Reviewers: {', '.join(report.reviewers) or 'anyone'}")
    say(f"Progress: {_progress(report)}")
    if not report.representative:
        say("It is not a representative sample, so it gives no pass rate.")
    if len(report.strata) > 1:
        taken = Counter(item.stratum for item in report.items)
        rows = [(name, taken[name], size) for name, size in report.strata.items()]
        print_table(("Stratum", "Items", "Population"), rows)
    if report.work:
        done = [(w.name + " (simulated)" * w.simulated, w.answered) for w in report.work]
        print_table(("Reviewer", "Answered"), done)
    elif not report.closed:
        say("Next: `goldsift serve`, and open the queue in the browser.")


def _progress(summary: "QueueSummary") -> str:
    return (
        f"{summary.reviews_given:,} of {summary.reviews_wanted:,} reviews given and "
        f"{summary.complete:,} of {summary.size:,} items complete"
    )
