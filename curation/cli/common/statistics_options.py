"""Options that the commands on agreement, rates and calibration share."""

from typing import Annotated

import typer

from curation.cli.common.options import finite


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
