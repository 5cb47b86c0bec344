"""Options that several command groups take."""

from typing import Annotated

import typer

QueueName = Annotated[str, typer.Option("--queue", metavar="NAME", help="The queue.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The file's text encoding, such as cp1252. Default: UTF-8."),
]
