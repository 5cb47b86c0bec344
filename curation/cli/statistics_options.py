"""Options that the commands on agreement, rates and calibration share."""

import math
from typing import Annotated

import typer


def _finite(number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise typer.BadParameter("give a number, such as 0.5.")
    return number


def _share(number: float) -> float:
    if not 0.5 <= number < 1:
        raise typer.BadParameter("give a share from 0.5 to under 1, such as 0.8.")
    return number


QuestionKey = Annotated[str | None, typer.Option(metavar="KEY", help="Only this question.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="SCORE", callback=_finite, help="A judge's scores pass from here up."),
]
TrustAt = Annotated[
    float,
    typer.Option(
        metavar="SHARE", callback=_share, help="What a trusted judge's TPR and TNR must reach."
    ),
]
