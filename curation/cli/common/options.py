"""Options that several command groups take."""

import math
from datetime import datetime
from typing import Annotated, Any

import typer

QueueName = Annotated[str, typer.Option("--queue", metavar="NAME", help="The queue.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The file's text encoding, such as cp1252. Default: UTF-8."),
]
FirstDay = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="First day, UTC.")]
LastDay = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Last day, UTC.")]
AnswersFile = Annotated[
    str, typer.Argument(help="A table of answers, or an export of Label Studio or Argilla.")
]


class OptionGroup:
    """A dataclass of options that several commands share. A command takes it as one parameter."""


def option(panel: str, metavar: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar or None, help=text, rich_help_panel=panel, **more)


def finite(number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise typer.BadParameter("give a number, such as 0.5.")
    return number


def _share(number: float) -> float:
    if not 0.5 <= number < 1:
        raise typer.BadParameter("give a share from 0.5 to under 1, such as 0.8.")
    return number


QuestionKey = Annotated[str | None, typer.Option(metavar="KEY", help="Only this question.")]
JudgeVersion = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="The judge's version. Default: the latest that finished the queue."
    ),
]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="SCORE", callback=finite, help="The lowest score that passes."),
]
TrustAt = Annotated[
    float,
    typer.Option(
        metavar="SHARE", callback=_share, help="What a trusted judge's TPR and TNR must reach."
    ),
]
