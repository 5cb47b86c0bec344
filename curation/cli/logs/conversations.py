"""Finding and reading stored conversations."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.options import FirstDay, LastDay
from curation.cli.common.output import print_table, say, warn
from curation.errors import BadInput
from curation.workspace import conversations

if TYPE_CHECKING:
    from curation.model.search import ConversationAnswers, ConversationPage, Hits

conversation = group("conversation", "Find and read stored conversations.")


@command(conversation, "search")
def search(
    invocation: Invocation,
    text: Annotated[str, typer.Argument(help='Words and "quoted phrases", or an id.')] = "",
    since: FirstDay = None,
    until: LastDay = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Metadata that must match.")
    ] = None,
    queue: Annotated[str | None, typer.Option(metavar="NAME", help="Only its items.")] = None,
    split: Annotated[Literal["dev", "test"] | None, typer.Option(help="Only this split.")] = None,
    labelled: Annotated[
        bool | None, typer.Option("--labelled/--unlabelled", help="Filter by having labels.")
    ] = None,
    page: Annotated[int, typer.Option(help="Which page, from 1.")] = 1,
    limit: Annotated[int, typer.Option(help="Conversations on each page.")] = 20,
) -> None:
    """List the conversations that match, last stored first."""
    from curation.model.search import NOT_SEARCHED, Search

    if not all("=" in each for each in where or ()):
        raise BadInput("Write --where as KEY=VALUE, such as model=m1.")
    fields = {
        "text": text,
        "since": since and since.date(),
        "until": until and until.date(),
        "metadata": dict(each.split("=", 1) for each in where or ()),
        "queue": queue,
        "split": split,
        "labelled": labelled,
    }
    wanted = Search.checked(fields, where="The search")
    hits = conversations.search_conversations(invocation.open(), wanted, page, limit)
    invocation.report(hits, lambda: _print_hits(hits))
    if text and not hits.matches:
        warn(NOT_SEARCHED)


@command(conversation, "show")
def show(
    invocation: Invocation,
    conversation_id: Annotated[str, typer.Argument(metavar="ID")],
    answers: Annotated[
        bool,
        typer.Option("--answers", help="Add labels and verdicts. Your later labels are not blind."),
    ] = False,
) -> None:
    """Print one conversation."""
    context = invocation.open()
    page = conversations.open_conversation(context, conversation_id)
    revealed = conversations.reveal_answers(context, conversation_id) if answers else None
    document = page.conversation.as_json() | {"split": page.split, "queues": page.queues}
    invocation.report(
        document | ({"answers": revealed} if revealed else {}), lambda: _print_page(page, revealed)
    )


def _print_hits(hits: "Hits") -> None:
    rows = [
        (
            hit.id,
            hit.timestamp and f"{hit.timestamp:%Y-%m-%d %H:%M}",
            "".join(hit.excerpt or hit.opening),
        )
        for hit in hits.conversations
    ]
    if rows:
        print_table(("Id", "Time (UTC)", "Text"), rows)
    say(f"Matches: {'over ' * hits.more}{hits.matches:,}. Shown: {len(rows)}.")


def _print_page(page: "ConversationPage", answers: "ConversationAnswers | None") -> None:
    from curation.model.comparison import systems_of
    from curation.model.readable_json import with_readable_tools
    from curation.model.search_text import as_shown

    say(f"{page.conversation.id} ({page.split} split). Queues: {', '.join(page.queues) or 'none'}")
    shown = with_readable_tools(page.conversation)
    if shown.is_comparison:
        say("A comparison of {a} (side a) and {b} (side b).".format(**systems_of(shown.metadata)))
    for message in shown.messages:
        calls = [f"{c.function.name}({as_shown(c.function.arguments)})" for c in message.tool_calls]
        text = as_shown(message.content) if message.role == "tool" else message.content
        say("\n".join(filter(None, [f"\n[{message.role}{_of(message.side)}]", text, *calls])))
    for document in shown.documents:
        say(f"\n[document {document.id}{_of(document.side)}]\n{document.text}")
    if answers:
        say("")
        print_table(("Queue", "From", "Answers", "Why"), _answer_rows(answers))


def _of(side: str | None) -> str:
    return f", side {side}" if side else ""


def _answer_rows(answers: "ConversationAnswers") -> list[tuple[str, str, str, str]]:
    from curation.model.people import shown_name

    rows = []
    for each in answers.queues:
        for label in each.labels:
            given = " ".join(f"{key}={answer}" for key, answer in label.answers.items())
            who = shown_name(label.reviewer, label.simulated)
            rows.append((each.queue, who, given or label.status, label.note))
        rows += [
            (each.queue, "team", f"{r.question}={r.answer}", r.reason) for r in each.resolutions
        ]
    judged = (
        ("", f"judge {v.judge}", f"{v.question}={v.answer}", v.reason) for v in answers.verdicts
    )
    return [*rows, *judged]
