"""Statistics on one axis, each as a dot with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

from curation.agreement.wording import decimal, percent
from curation.model.digests import digest_of
from curation.model.statistic import Estimate, Statistic
from review_app.widgets.custom_components import component
from review_app.widgets.heat_table import Tone


@dataclass(frozen=True)
class Row:
    """`about` stands under the name, and `remark` under the figure. A minor row is an aside."""

    name: str
    about: str
    statistic: Statistic
    remark: str = ""
    minor: bool = False


def show_intervals(
    title: str, rows: Sequence[Row], *, shares: bool, bar: float | None = None
) -> None:
    """With a `bar`, an interval's colour says whether it lies above, below or across it."""
    ticks = [0, 0.5 if bar is None else bar, 1]
    drawn = [
        vars(row)
        | {
            "statistic": row.statistic.model_dump(),
            "figure": (percent if shares else decimal)(row.statistic),
            "tone": _tone(row, bar),
        }
        for row in rows
    ]
    labels = [[at, f"{at:.0%}" if shares else f"{at:g}"] for at in ticks]
    data = {"title": title, "rows": drawn, "bar": bar, "ticks": labels}
    component("interval_plot.js", "interval_plot.css")(key=f"plot-{digest_of(title)}", data=data)


def _tone(row: Row, bar: float | None) -> Tone:
    if row.minor or not isinstance(row.statistic, Estimate):
        return "muted"
    if bar is None:
        return "blue"
    return "green" if row.statistic.low >= bar else "red" if row.statistic.high < bar else "gold"
