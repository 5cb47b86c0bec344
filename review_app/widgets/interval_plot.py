"""A table of statistics, with each value and its confidence interval plotted in its row.

It is an HTML table and not an Altair chart, because most of it is text. Users' names and questions
must wrap at any width, which Vega's labels cannot do, and a screen reader must be able to read the
figures row by row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from curation.agreement.wording import decimal, percent
from curation.model.digests import digest_of
from curation.model.statistic import Estimate, Statistic
from review_app.widgets.custom_components import component
from review_app.widgets.heat_table import Tone


@dataclass(frozen=True)
class Row:
    """One statistic. `about` is shown under the name, and `remark` under the figure.

    `beside` is a second figure with its remark, for a table that has `headings`.
    """

    name: str
    about: str
    statistic: Statistic
    remark: str = ""
    minor: bool = False
    beside: tuple[str, str] | None = None


def show_intervals(
    title: str,
    rows: Sequence[Row],
    *,
    shares: bool,
    bar: float | None = None,
    filled: bool = False,
    headings: tuple[str, str] | None = None,
) -> None:
    """Show the table. `filled` plots each value as a bar from zero, instead of a dot.

    `bar` is a threshold. Each interval is coloured by whether it lies above, below or across it.
    `headings` name the figure and the one beside it.
    """
    ticks = [0, 0.5 if bar is None else bar, 1]
    plotted = [
        vars(row)
        | {
            "statistic": row.statistic.model_dump(),
            "figure": (percent if shares else decimal)(row.statistic),
            "tone": _tone(row, bar),
        }
        for row in rows
    ]
    labels = [[at, f"{at:.0%}" if shares else f"{at:g}"] for at in ticks]
    data = {"title": title, "rows": plotted, "bar": bar, "filled": filled, "ticks": labels}
    plot = component("interval_plot.js", "interval_plot.css")
    plot(key=f"plot-{digest_of(title)}", data=data | {"headings": headings})


def _tone(row: Row, bar: float | None) -> Tone:
    if row.minor or not isinstance(row.statistic, Estimate):
        return "muted"
    if bar is None:
        return "blue"
    return "green" if row.statistic.low >= bar else "red" if row.statistic.high < bar else "gold"
